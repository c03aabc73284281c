# Writes OUTPUT, a C++ source that embeds each file of PAGE_DIR and its .gz twin.
file(GLOB names RELATIVE ${PAGE_DIR} ${PAGE_DIR}/*)
list(FILTER names EXCLUDE REGEX "\\.gz$")
foreach(name IN LISTS names)
  string(MAKE_C_IDENTIFIER "asset_${name}" symbol)
  string(APPEND arrays "static constexpr unsigned char ${symbol}[] = {\n#embed \"${PAGE_DIR}/${name}\"\n};\n")
  string(APPEND arrays "static constexpr unsigned char ${symbol}_gz[] = {\n#embed \"${PAGE_DIR}/${name}.gz\"\n};\n")
  file(SHA1 ${PAGE_DIR}/${name} hash)
  # A weak tag, since it stands for both encodings.
  string(APPEND entries "        {\"${name}\", \"W/\\\"${hash}\\\"\", to_text(${symbol}), to_text(${symbol}_gz)},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"http/static_assets.hpp\"
${arrays}
static std::string_view to_text(std::span<const unsigned char> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
std::span<const quadscope::http::static_asset> quadscope::http::list_static_assets() {
    static const static_asset files[] = {
${entries}    };
    return files;
}
")
