// Large files: limits, the size of the report, and parsing in chunks.
#include <random>

#include "import_test_support.hpp"
#include "io/file_limits.hpp"

namespace quadscope::io::import_test {

TEST(file_import, reads_all_tsv_rows_with_unmatched_quotes_in_any_chunk) {
    constexpr std::size_t row_count = 6000;
    const std::string padding(100, 'p');
    std::mt19937 random(3);
    const auto make_cell = [&] {
        const auto variant = random() % 12;
        return (variant == 0 ? "\"" : "") + padding + (variant == 1 ? "\"" : "");
    };
    std::string unquoted = "first\tx\ty\tlast\n", quoted = unquoted;
    for (std::size_t row = 0; row < row_count; ++row) {
        unquoted += std::format("{}\t{}\t0\t{}\n", make_cell(), row, make_cell());
        quoted += std::format("a\t{}\t0\t\"{}\nb\"\n", row, padding + padding);
    }
    for (const std::string& text : {unquoted, quoted}) {
        const auto [items, report] = read_text(text, {}, row_count, 3);
        ASSERT_EQ(report.rejected, 0U);
        ASSERT_EQ(items.size(), row_count);
        for (std::size_t row = 0; row < row_count; ++row)
            ASSERT_EQ(items.get_geometry().xs[row], static_cast<double>(row));
    }
}

TEST(file_import, bounds_the_report_size_and_lists_the_mapped_columns) {
    // Each control character takes six bytes in JSON, and each backslash two.
    for (const std::size_t name_size : {1U, 250U, 3000U}) {
        const std::string name_prefix = "n" + std::string(name_size, '\x01'), cell = std::string(80, '\\') + ",";
        std::string header, row;
        for (std::size_t column = 0; column < std::min<std::size_t>(2000, 300'000 / name_size); ++column) {
            header += std::format("{}{},", name_prefix, column);
            row += cell;
        }
        std::string text = std::format("{0}{1}0x,{1}0y\n{2}1,2\n", header, name_prefix, row);
        for (int index = 0; index < 25; ++index) text += row + cell + "2\n";
        const json report =
            serialize_report(read_text(text, {{"x", name_prefix + "0x"}, {"y", name_prefix + "0y"}}).report);
        EXPECT_LT(protocol::to_text(report).size(), 64U << 10U);
        EXPECT_EQ(report["omitted"]["columns"].get<std::size_t>() + report["header"].size(),
                  std::ranges::count(header, ',') + 2U);
        if (name_prefix.size() < max_reported_name_bytes) {
            EXPECT_EQ(report["header"].back(), name_prefix + "0y");
        }
    }
}

TEST(file_import, names_the_exceeded_limit) {
    const auto make_nested_json = [](std::size_t depth) {
        return R"([{"x":1,"y":2,"more":)" + std::string(depth - 2, '[') + std::string(depth - 2, ']') + "}]";
    };
    const std::string longest_id(max_id_bytes, 'a');
    check_cases({
        {make_nested_json(max_nesting), "#0 1 2"},
        {make_nested_json(max_nesting + 1), "error: the JSON is nested more than 32 deep*"},
        {make_nested_json(400'000), "error: the JSON is nested more than 32 deep*"},
        {"x,y" + std::string(max_columns - 2, ',') + "\n1,2\n", "#0 1 2"},
        {"x,y" + std::string(max_columns - 1, ',') + "\n1,2\n", "error: line 1 has more than 16384 columns*"},
        {"x,y\n1,2\n\"\"\"\"" + std::string(max_columns, ','), "error: line 3 has more than 16384 columns*"},
        {std::format("n,x,y\n{0},1,2\n{0}b,3,4\n", longest_id),
         longest_id + " 1 2; !1 the id has 257 bytes, and the limit is 256",
         {{"id", "n"}}},
    });
    EXPECT_EQ(read_text("x,y\n1,2\n,3\n3,4\n", {}, 2).items.size(), 2U);
    try {
        read_text("x,y\n1,2\n3,4\n5,6\n", {}, 2);
        ADD_FAILURE() << "three items loaded";
    } catch (const common::request_error& error) {
        EXPECT_EQ(error.kind, common::error_kind::result_too_large);
        EXPECT_STREQ(error.what(), "the file has more than 2 items, which is the limit here");
    }
}

TEST(file_import, is_independent_of_chunk_offsets_and_thread_count) {
    // Most of each row looks like further rows, so most chunk offsets are not row boundaries.
    constexpr std::size_t count = 600;
    const auto is_invalid = [](std::size_t row) { return row % 25 == 7; };
    std::mt19937 random(2);
    const auto make_false_rows = [&](std::string_view false_row) {
        return protocol::join_values(std::vector(random() % 8000 / false_row.size(), false_row), ",");
    };
    std::string csv = "id,note,x,y\r\n";
    std::vector<std::string> rows, features;
    for (std::size_t row = 0; row < count; ++row) {
        const std::string x = is_invalid(row) ? "null" : std::to_string(row);
        csv += std::format("p{},\"{}\",{},100\r\n", row,
                           make_false_rows("\nq,\"\"a decoy that fills the space\"\",1,2\n"), x);
        rows.push_back(std::format(R"({{"id":"p{}","note":"{}","x":{},"y":100}})", row,
                                   make_false_rows("{a decoy in a string}"), x));
        features.push_back(make_feature(
            make_geometry("Point", "[" + x + ",100]"),
            std::format(R"("id":"p{}","properties":{{"features":[{}]}},)", row, make_false_rows(point_geometry))));
    }
    const std::string geojson = make_collection(features, R"(,"crs":{"type":"EPSG","properties":{"code":5179}})");
    for (const std::string& text : {csv, std::format("[{}]", protocol::join_values(rows, " ,\n")), geojson}) {
        for (const unsigned threads : {1U, 3U}) {
            const auto [items, report] = read_text(text, {}, count, threads);
            ASSERT_EQ(report.loaded, count - count / 25);
            ASSERT_EQ(report.rejected, count / 25);
            ASSERT_EQ(report.rejections.size(), 20U);
            EXPECT_EQ(report.rejections.back().row, 19U * 25 + 7);
            for (std::size_t row = 0, index = 0; row < count; ++row) {
                if (is_invalid(row)) continue;
                ASSERT_EQ(items.get_geometry().xs[index], static_cast<double>(row));
                ASSERT_EQ(std::get<std::string_view>(items.get_ids()[index++]), std::format("p{}", row));
            }
        }
        EXPECT_THROW(read_text(text.substr(0, text.size() - 20), {}, count, 3), common::request_error);
    }
}

}  // namespace quadscope::io::import_test
