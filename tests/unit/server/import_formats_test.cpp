// The dialects of CSV and JSON, and the errors of invalid files.
#include "import_test_support.hpp"
#include "io/file_limits.hpp"

namespace quadscope::io::import_test {

TEST(file_import, reads_all_csv_dialects_identically) {
    for (const char* text : {
             "id,x,y\na,1.5,-2\nb,3,4000.25\n",
             "\ufeffid,x,y\r\na,1.5,-2\r\nb,3,4000.25",
             "id,x,y\ra,1.5,-2\rb,3,4000.25\r",
             "id;x;y\na;1.5;-2\nb;3;4000.25\n",
             "id;x;y\na;1,5;-2\nb;3;4000,25\n",
             "id;x;y\na;1,5;\u22122\nb;3;4.000,25\n",
             "id;x;y\na;1,5;-2\nb;3;4\u00a0000,25\n",
             "id,x,y\na,\"1,5\",-2\nb,3,\"4000,25\"\n",
             "id,x,y\na,1.5,-2\nb,3,\"4,000.25\"\n",
             "id\tx\ty\na\t1,5\t-2\nb\t3\t4000,25\n",
             "id|x|y\na|1.5|-2\nb|3|4000.25\n",
             "sep=:\nid:x:y\na:1.5:-2\nb:3:4000.25\n",
             "Our \"best\" sites; 2024,,\n\nExported,today\nid,x,y\na,1.5,-2\nb,3,4000.25\n",
             "Columns: id, x, y\nid,x,y\na,1.5,-2\nb,3,4000.25\n",
             "Columns: id, x, y\nid;x;y\na;1,5;-2\nb;3;4000,25\n",
             " ID , X ,\u00a0Y\n a , +1.5 , \"-2\" \nb,3e0,4.00025E+3\n",
             "\nid,x,y\n\n,,\na,1.5,-2\n  \n\"\",\"\"\nb,3,4000.25\n,,\n",
             "\"id\",\"x\",\"y\"\n\"a\",\"1.5\",\"-2\"\n\"b\",\"3\",\"4000.25\"",
             "id,\"a\nnote\",x,y\na,\"1,2\r\n\"\"3\"\",4\",1.5,-2\nb,5\" pipe,3,4000.25\n",
             "id,x,y,\na,1.5,-2,\nb,3,4000.25,,\n",
             ",y,x,id\n0,-2,1.5,a\n1,4000.25,3,b\n",
             "id,x,y,note\na,1.5,-2\nb,3,4000.25,\n",
         })
        check_cases({{text, "a 1.5 -2; b 3 4000.25"}});
}

TEST(file_import, reads_all_json_variants_identically) {
    const std::string a = make_feature(make_geometry("Point", "[1.5,-2]"), R"("id":"a",)");
    const std::string b = make_feature(make_geometry("Point", "[3,4,100]"), R"("id":"b","properties":{"depth":NaN},)");
    for (const std::string& text : {
             make_collection({a, b}),
             make_collection({a, b}, R"(,"crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:OGC:1.3:CRS84"}})"),
             std::format("[{},{}]", a, b),
             std::format("{}\r\n\r\n{}\r\n", a, b),
             std::string(R"({ "features" : [ {"geometry":{"coordinates":[ 15e-1 , -2.0 ],"type":"point"},"\u0069d":"a"},
                 {"Properties":{"ID":"x"},"id":"\u0062","Geometry":{"type":"Point","coordinates":["3","4"]}} ] })"),
             std::string(R"([{"id":"a","x":1.5,"y":-2},{},{"y":4,"more":[{"x":0}],"x":3,"id":"b"}])"),
             std::string(R"([{"ID":"a","X":"1,5","Y":" -2 "},{"ID":"b","X":3,"Y":4}])"),
             std::string("{\"id\":\"a\",\"x\":1.5,\"y\":-2}\n{\"id\":\"b\",\"x\":3,\"y\":4}"),
         })
        check_cases({{text, "a 1.5 -2; b 3 4"}});
    check_cases({{"\ufeff" + make_collection({a}), "a 1.5 -2", {{"format", "geojson"}}},
                 {a, "a 1.5 -2"},
                 {point_geometry, "#0 1 2"}});
}

TEST(file_import, rejects_invalid_rows_and_preserves_other_ids) {
    const std::string valid_feature = make_feature(point_geometry);
    const auto surround_with_valid = [&](const std::string& invalid_value) {
        return make_collection({valid_feature, invalid_value, valid_feature});
    };
    check_cases({
        {"x,y\n1,2\n\n3,\n5,6\n", "#0 1 2; #2 5 6; !1 y is empty"},
        {"x,y\n1,2\n3\n5,6\n", "#0 1 2; #2 5 6; !1 y is missing"},
        {"x,y\n1,2\n3,4,5\n5,6\n", "#0 1 2; #2 5 6; !1 the row has 3 cells, but the header has 2*"},
        {"x,y\n1,2\n\"3\"4,5\n5,6\n", "#0 1 2; #2 5 6; !1 text follows a closing quote*"},
        {"x,y,name\n1,2,a\n3,4.1", "#0 1 2; !1 the last row has 2 of 3 cells. Is the file cut off?"},
        {"name,x,y\nTotal,1,2\nTotal,1,2\n,,\n", "#0 1 2; !1 the last row is labelled as a total"},
        {"x0,y0,x1,y1\n1,2,3,4\n3,2,1,4\n", "#0 1 2 3 4; !1 x0 is 3, which is above x1, 1*"},
        {"x0,y0,x1,y1\n1,2,3,4\n1,4,3,2\n", "#0 1 2 3 4; !1 y0 is 4, which is above y1, 2"},
        {R"([{"x":1,"y":2},{"x":null,"y":2},{"x":1},7,{"x":1,"x":2,"y":3},{"x":[1],"y":2}])",
         "#0 1 2; !1 x is empty; !2 y is missing; !3 the row is not an object; !4 x is given twice; "
         "!5 x must be a finite number, got an array or object"},
        {surround_with_valid(make_feature("null")), "#0 1 2; #2 1 2; !1 the geometry is null"},
        {surround_with_valid(R"({"type":"Feature"})"), "#0 1 2; #2 1 2; !1 the feature has no geometry"},
        {surround_with_valid(make_feature(make_geometry("Polygon", "[[]]"))),
         "#0 1 2; #2 1 2; !1 the geometry is empty"},
        {surround_with_valid(make_feature(make_geometry("Point", "[1]"))),
         "#0 1 2; #2 1 2; !1 a position has only one number"},
        {surround_with_valid(make_feature(make_geometry("Point", "[1,1e999]"))),
         "#0 1 2; #2 1 2; !1 a coordinate is not a finite number*"},
        {surround_with_valid(make_feature(make_geometry("Point", "[[1,2]]"))),
         "#0 1 2; #2 1 2; !1 the coordinates are not nested as*"},
        {surround_with_valid(make_feature(make_geometry("LineString", "[[1,2],3]"))),
         "#0 1 2; #2 1 2; !1 the coordinates are nested unevenly"},
        {surround_with_valid(make_feature(make_geometry("Circle", "[1,2]"))),
         "#0 1 2; #2 1 2; !1 the geometry's type is unknown: \"Circle\""},
    });
    for (const char* invalid_value :
         {"NaN", "inf", "1e999", "0x10", "1 2", "+-1", "1.2.3", "12,34,5", "1,23.4", "3m", "(4)", "1e"})
        check_cases({{std::format("x;y\n1;2\n{};4\n", invalid_value),
                      std::format("#0 1 2; !1 x must be a finite number, got \"{}\"", invalid_value)}});
}

TEST(file_import, reports_the_cause_of_an_invalid_file) {
    check_cases({
        {" \n", "error: the file is empty"},
        {"x,y\n", "error: the file has no data rows"},
        {"1,2\n3,4\n", "error: the file has no header: the numbers start on line 1*"},
        {"Sites\na;1,5;2,5\n", "error: the file has no header: the numbers start on line 2*"},
        {"x y\n1 2\n", "error: found no header with two columns*"},
        {"a,b\n1,2\n", "error: no columns are named x and y*"},
        {"x,y,lon,lat\n1,2,3,4\n", "error: the position is ambiguous*"},
        {"lon,lng,lat\n1,2,3\n", "error: the position is ambiguous*"},
        {"x,x,y\n1,2,3\n", "error: the position is ambiguous, because two columns have the same name*"},
        {"x,y\n1,2\n", "error: the option x names \"east\", but the file has no such column*", {{"x", "east"}}},
        {"x,y\n1,2\n", "error: the option time names \"t\"*", {{"time", "t"}}},
        {"x,y\na,b\n", "error: no row could be loaded, of 1. Row 0: x must be a finite number, got \"a\""},
        {"x,y,n\n1,2,a\n3,4,\"b\n5,6,c\n", "error: a quote in the row at line 3 is never closed*"},
        {"n,x,y\r\n\"a,1,2\r\n\"b\",3,4\r\n", "error: a quote in the row at line 2 is not closed*"},
        {"PK\x03\x04....", "error: the file is a workbook*"},
        {point_geometry, "error: the file was sent as CSV*", {{"format", "csv"}}},
        {"x,y\n1,2\n", "error: JSON must start with*", {{"format", "json"}}},
        {make_collection({}), "error: the file has no features"},
        {"[[1,2]]", "error: JSON rows must be objects*"},
        {R"({"rows":[{"x":1,"y":2}]})", "error: the JSON is neither*"},
        {"[{\"x\":1,\"y\":2},\n{\"x\":1 \"y\":2}]", "error: the file is not valid JSON on line 2*"},
        {R"([{"x":1,"y":2},])", "error: the file is not valid JSON*"},
        {R"([{"x":1,"y":2}][{"x":1,"y":2}])", "error: more follows the end of the JSON*"},
        {"x,y\n1,2\n", "error: a file has no option \"z\"*", {{"z", "1"}}},
        {"x,y\n1,2\n", "error: geographic must be true or false, got \"maybe\"", {{"geographic", "maybe"}}},
    });
}

TEST(file_import, rejects_json_truncated_at_any_length) {
    const std::string document =
        make_collection({make_feature(point_geometry, R"("properties":{"a":["}"]},)"), make_feature(point_geometry)});
    for (std::size_t size = 1; size < document.size(); ++size)
        EXPECT_NE(describe_result(document.substr(0, size)).find("Is the file cut off?"), std::string::npos) << size;
}

TEST(file_import, lists_the_options_that_resolve_an_error) {
    const std::string text = "Sites\nx,y,Lon,Lat,x0,y0,x1,y1\n1,2,3,4,5,6,7,8\n";
    const json details = get_error_details(text);
    EXPECT_EQ(details,
              json::parse(R"({"options": ["x", "y"], "columns": ["x", "y", "Lon", "Lat", "x0", "y0", "x1", "y1"],
        "choices": [{"x": "x", "y": "y"}, {"x": "Lon", "y": "Lat"}, {"x": "x0,x1", "y": "y0,y1"}],
        "sample": [["1", "2", "3", "4", "5", "6", "7", "8"]]})"));
    check_cases({{text, "#0 1 2", details["choices"][0]},
                 {text, "#0 3 4", details["choices"][1]},
                 {text, "#0 5 6 7 8", details["choices"][2]},
                 {"lon,lng,lat\n1,2,3\n", "#0 2 3", {{"x", "LNG"}}},
                 {"x,X,y\n1,2,3\n", "#0 2 3", {{"x", "X"}}}});
    EXPECT_EQ(get_error_details("Sites, 2024\neast;north\n1,5;2,5\n")["columns"], json({"east", "north"}));
    EXPECT_EQ(get_error_details("lon,lat\n500000,4000000\n")["options"], json({"geographic"}));
}

TEST(file_import, requires_the_encoding_option_for_non_utf8_text) {
    const std::string windows_1252_text = "id,x,y\ncaf\xe9,1,2\n";
    std::string utf16_text;
    for (const char character : std::string_view("x\ty\n1\t2\n")) utf16_text += {character, '\0'};
    check_cases({
        {windows_1252_text, "error: line 2 is not UTF-8 text*"},
        {windows_1252_text, "café 1 2", {{"encoding", "windows-1252"}}},
        {"id,x,y\n\xbc\xad\xbf\xef,1,2\n", "서울 1 2", {{"encoding", "cp949"}}},
        {utf16_text, "error: line 1 is not UTF-8 text*"},
        {"\xff\xfe" + utf16_text, "#0 1 2", {{"encoding", "UTF-16"}}},
        {"[{\"x\":1,\"y\":2,\n\"n\":\"\xe9\"}]", "error: line 2 is not UTF-8 text*"},
        {windows_1252_text, "error: line 2 is not ascii*", {{"encoding", "ascii"}}},
        {windows_1252_text, "error: the encoding \"klingon\" is unknown*", {{"encoding", "klingon"}}},
        {windows_1252_text, "error: encoding must be a name*", {{"encoding", "ascii//IGNORE"}}},
    });
    EXPECT_EQ(get_error_details(windows_1252_text)["options"], json({"encoding"}));
}

TEST(file_import, prefers_member_names_with_exact_case) {
    const std::string point_members = R"("type":"Point","coordinates":[1,2])";
    const std::string line = make_geometry("LineString", "[[7,8],[9,9]]");
    const auto join_in_both_orders = [](const std::string& first, const std::string& second) {
        return std::array{std::format("{{{},{}}}", first, second), std::format("{{{},{}}}", second, first)};
    };
    for (const std::string& foreign : std::vector<std::string>{
             R"("Type":"park")", R"("TYPE":"Polygon")", R"("Coordinates":[5,6])", R"("Coordinates":["north"])",
             R"("Geometry":"round")", R"("Geometry":)" + line, R"("Geometries":[)" + line + "]", R"("ID":"b")",
             R"("Properties":{"t":9})", R"("Features":["wifi"])"}) {
        for (const std::string& shape : join_in_both_orders(foreign, point_members))
            check_cases({{make_collection({make_feature(shape), shape}), "#0 1 2; #1 1 2"}});
        const std::string feature_members =
            R"("type":"Feature","id":"a","properties":{"t":3},"geometry":)" + point_geometry;
        for (const std::string& row : join_in_both_orders(foreign, feature_members))
            check_cases({{make_collection({row}), "a 1 2 @3", {{"time", "t"}}}});
        for (const std::string& root :
             join_in_both_orders(foreign, R"("features":[)" + make_feature(point_geometry) + "]"))
            check_cases({{root, "#0 1 2"}});
    }
    check_cases(
        {{R"({"Type":"FeatureCollection","Features":[{"Id":"a","Geometry":{"Type":"Point","Coordinates":[1,2]}}]})",
          "a 1 2"}});
}

TEST(file_import, reads_tsv_with_and_without_quoting) {
    for (const char* rows : {
             "a\t\"open\t1\t2\tn\nb\tclose\"\t3\t4\tn\n",
             "a\t\"open\t1\t2\tn\r\n\r\nb\tn\t3\t4\tclose\"",
             "a\tn\t1\t2\t\"open\nb\tn\t3\t4\tclose\"\n",
             "a\t\"open\t1\t2\tn\nb\t\"open\t3\t4\tn",
             "a\t\"open\t1\t2\tclose\"\nb\t\"quoted\" text\t3\t4\t\"\n",
             "a\t\"two\n\tlines\"\t1\t2\tn\nb\tn\t3\t4\t\"two\nlines\"\n",
             "\"a\"\t\"a\ttab\"\t1\t2\t\"\"\"\"\nb\t\"a\ttab, \"\"quoted\"\"\"\t\"3\"\t4\tn\n",
         })
        check_cases({{std::string("id\tname\tx\ty\tnote\n") + rows, "a 1 2; b 3 4"}});
}

TEST(file_import, adds_a_note_for_a_quoted_cell_that_may_contain_rows) {
    const auto notes = read_text("name,x,y\nz,0,0\n\"a,1,2\nb,3,4\nc\",5,6\n").report.notes;
    ASSERT_EQ(notes.size(), 1U);
    EXPECT_TRUE(notes[0].contains("look like further rows: 1, first in row 1.")) << notes[0];
    EXPECT_TRUE(read_text("x,y,name\n1,2,\"two\nlines\"\n").report.notes.empty());
}

TEST(file_import, detects_the_format_by_option_then_extension_then_content_type) {
    EXPECT_EQ(detect_format({.name = "a.png", .options = {.format = file_format::csv}}), file_format::csv);
    EXPECT_EQ(detect_format({.name = "a.b.TSV", .content_type = "image/png"}), file_format::csv);
    EXPECT_EQ(detect_format({.name = "png", .content_type = "Application/JSON; charset=utf-8"}), file_format::json);
    EXPECT_THROW(detect_format({.content_type = "application/x-www-form-urlencoded"}), common::request_error);
}

}  // namespace quadscope::io::import_test
