// Numbers, times, ids and coordinates in imported files.
#include <bit>
#include <cmath>
#include <random>

#include "import_test_support.hpp"
#include "io/import/iso_time.hpp"

namespace quadscope::io::import_test {

TEST(file_import, rejects_ambiguous_thousands_separators) {
    check_cases({
        {"x;y\n1,234;5\n", "error: the number \"1,234\" is ambiguous*"},
        {"x,y\n\"1,234\",5.5\n", "error: the number \"1,234\" is ambiguous*"},
        {"x;y\n1.234;5,5\n", "error: the number \"1.234\" is ambiguous*"},
        {"x;y\n1,234;5\n", "#0 1.234 5", {{"decimal", "comma"}}},
        {"x;y\n1,234;5\n", "#0 1234 5", {{"decimal", "point"}}},
        {"x;y\n1.234;5,5\n", "#0 1234 5.5", {{"decimal", "comma"}}},
        {"x;y\n1,234;0,567\n", "#0 1.234 0.567"},
        {"x;y\n1.234;5.678\n", "#0 1.234 5.678"},
        {"x;y\n1,234,567;5\n", "#0 1234567 5"},
        {"lon;lat\n126,978;37,566\n", "#0 126.978 37.566"},
    });
}

TEST(file_import, selects_ids_by_option_then_id_column_then_row_number) {
    const std::string repeated_ids = "id,x,y,t\na,1,2,5\nb,,2,6\na,3,4,7\n";
    const auto make_point_feature = [](std::string_view members) { return make_feature(point_geometry, members); };
    check_cases({
        {repeated_ids, "#0 1 2; #2 3 4; !1 x is empty"},
        {repeated_ids, "a 1 2; !1 x is empty; !2 the id \"a\" is repeated*", {{"id", "id"}}},
        {repeated_ids, "a 1 2 @5; a 3 4 @7; !1 x is empty", {{"id", "ID"}, {"time", "t"}}},
        {"id,x,y\n007,1,2\n7,3,4\n", "007 1 2; 7 3 4"},
        {"id,x,y\na,1,2\n,3,4\n", "#0 1 2; #1 3 4"},
        {"id,x,y\na,1,2\n,3,4\n", "a 1 2; !1 id is empty", {{"id", "id"}}},
        {make_collection({make_point_feature(R"("id":12345678901234567890123,)")}), "12345678901234567890123 1 2"},
        {make_collection({make_point_feature(R"("id":1,)"), make_point_feature(R"("id":1,)")}), "#0 1 2; #1 1 2"},
        {make_collection({make_point_feature(R"("id":1,)"), make_point_feature(R"("id":1,)")}),
         "1 1 2; !1 the id*",
         {{"id", "id"}}},
        {make_collection({make_point_feature(R"("id":1,"properties":{"id":"a"},)"),
                          make_point_feature(R"("id":1,"properties":{"id":"b"},)")}),
         "a 1 2; b 1 2"},
        {make_point_feature(R"("id":1,"properties":{"Name":"a","t":"1970-01-02"},)"),
         "a 1 2 @86400",
         {{"id", "name"}, {"time", "t"}}},
    });
    EXPECT_EQ(serialize_report(read_text(repeated_ids).report),
              json::parse(R"({"format": "csv", "loaded": 2, "rejected": 1,
        "rejections": [{"row": 1, "reason": "x is empty"}], "columns": {"x": "x", "y": "y", "id": null, "time": null},
        "geographic": false, "shape": "points", "ids": "rows", "header": ["id", "x", "y", "t"],
        "notes": ["The ids are row numbers, because row 2 repeats the id \"a\"."],
        "sample": [["a", "1", "2", "5"], ["b", "", "2", "6"], ["a", "3", "4", "7"]]})"));
}

TEST(file_import, parses_times_as_numbers_or_iso_dates) {
    constexpr double leap_day = 1'709'164'800;
    for (const auto& [text, seconds] : std::map<std::string, double>{{"2024-02-29", 0},
                                                                     {"2024-03", 86'400},
                                                                     {"2024-02-29T01:02:03.25Z", 3723.25},
                                                                     {"20240229T010203Z", 3723},
                                                                     {"2024-02-29 01:02", 3720},
                                                                     {"2024-02-29 1:02", 3720},
                                                                     {"2024-02-29  1:02", 3720},
                                                                     {"2024-02-29T9:00:05+9:00", 5},
                                                                     {"2024-02-29T09:00:00+09:00", 0},
                                                                     {"2024-02-29 00:00:00 -0330", 12'600}})
        EXPECT_EQ(parse_iso_time(text), leap_day + seconds) << text;
    for (const char* text :
         {"2023-02-29", "2024-13-01", "2024-1-2", "01/02/2024", "2024-02-29T25:00", "2024-02-29T",
          "2024-02-29 01:02 PM", "2024-0229", "2024-02-29 930", "2024-02-29 9:3", "2024-02-29 x:30", "2024.5", ""})
        EXPECT_EQ(parse_iso_time(text), std::nullopt) << text;
    check_cases(
        {{"x,y,t\n1,2,1969-12-31\n1,2,20240229\n1,2,soon\n",
          "#0 1 2 @-86400; !1 the time is a number, but earlier rows have dates; !2 t must be a number or an ISO*",
          {{"time", "t"}}}});
}

TEST(file_import, normalizes_longitudes_and_rejects_out_of_range_degrees) {
    const std::string projected = make_collection({make_feature(make_geometry("LineString", "[[-170,1],[170,500]]"))},
                                                  R"(,"crs":{"type":"name","properties":{"name":"EPSG:3857"}})");
    check_cases({
        {"lng,lat\n190,90\n-180,0\n360,0\n361,0\n", "#0 -170 90; #1 -180 0; #2 0 0; !3 longitude 361 is beyond ±360*"},
        {"lat,lon\n1,2\n127,37\n",
         "#0 2 1; !1 latitude 127 is beyond ±90. Are the columns swapped? If these are not degrees, give "
         "geographic=false"},
        {"lat,lon\n127,370\n", "#0 370 127", {{"geographic", "false"}}},
        {"x0,y0,x1,y1\n170,0,-170,1\n170,0,190,1\n0,0,360,1\n",
         "#0 170 0 -170 1; #1 170 0 -170 1; #2 -180 0 180 1",
         {{"geographic", "true"}}},
        {projected, "#0 -170 1 170 500"},
        {projected, "error: no row could be loaded*", {{"geographic", "true"}}},
    });
    EXPECT_TRUE(read_text("Longitude,Latitude\n1,2\n").items.is_geographic());
    EXPECT_TRUE(read_text(point_geometry).items.is_geographic());
    EXPECT_FALSE(read_text("x,y\n1,2\n").items.is_geographic());
    EXPECT_FALSE(read_text(projected).items.is_geographic());
}

TEST(file_import, computes_the_narrowest_bounding_box_of_a_geometry) {
    const std::string line = make_geometry("LineString", "[[3,4],[-5,6]]");
    const option_map shortest{{"antimeridian", "shortest"}};
    check_cases({
        {make_collection({make_feature(point_geometry), make_feature(line), make_feature(point_geometry)}),
         "#0 1 2 1 2; #1 -5 4 3 6; #2 1 2 1 2"},
        {R"({"geometries":[)" + point_geometry + "," + line + R"(],"type":"GeometryCollection"})", "#0 -5 2 3 6"},
        {make_geometry("MultiLineString", "[[[0,0],[1,1]],[],[[5,-1],[4,0]]]"), "#0 0 -1 5 1"},
        {make_geometry("LineString", "[[179,0],[-178,1]]"), "#0 -178 0 179 1"},
        {make_geometry("LineString", "[[179,0],[-178,1]]"), "#0 179 0 -178 1", shortest},
        {make_geometry("LineString", "[[-100,0],[100,1]]"), "#0 -100 0 100 1", {{"antimeridian", "straight"}}},
        {make_geometry("LineString", "[[100,0],[300,1]]"), "#0 100 0 -60 1"},
        {make_geometry("LineString", "[[-200,0],[200,1]]"), "#0 -180 0 180 1"},
        {point_geometry, "error: antimeridian must be straight or shortest, got \"long\"", {{"antimeridian", "long"}}},
        {make_geometry("LineString", "[[179,0],[182,1]]"), "#0 179 0 -178 1"},
        {make_geometry("LineString", "[[170,0],[180,0],[-180,0],[-170,1]]"), "#0 170 0 -170 1", shortest},
        {make_geometry("LineString", "[[-170,0],[-10,0],[150,1]]"), "#0 -170 0 150 1"},
        {make_geometry("MultiPoint", "[[-170,0],[-10,0],[160,1]]"), "#0 160 0 -10 1"},
        {make_geometry("MultiPolygon", "[[[[177,0],[180,0],[180,1],[177,0]]],[[[-180,0],[-179,0],[-180,2],[-180,0]]]]"),
         "#0 177 0 -179 2"},
        {make_geometry("Polygon", "[[[-180,-90],[180,-90],[180,90],[-180,90],[-180,-90]]]"), "#0 -180 -90 180 90"},
        {make_geometry("Polygon", "[[[0,80],[120,80],[-120,81],[0,80]]]"), "#0 -180 80 180 81", shortest},
        {make_geometry("Polygon", "[[[-180,0],[180,0],[180,9],[-180,9],[-180,0]]]"), "#0 -180 0 180 9", shortest},
    });
}

TEST(file_import, detects_geographic_columns_by_name) {
    const auto is_geographic = [](const std::string& x, const std::string& y) {
        return read_text(std::format("{},{}\n1,2\n", x, y), {{"x", x}, {"y", y}}).items.is_geographic();
    };
    using name_pairs = std::map<std::string, std::string>;
    for (const auto& [x, y] : name_pairs{{"pickup_longitude", "pickup_latitude"},
                                         {"decimalLongitude", "decimalLatitude"},
                                         {"location-long", "location-lat"},
                                         {"Lon (deg E)", "Lat (deg N)"},
                                         {"GPSLng_x", "GPSLat_y"},
                                         {"INTPTLONG", "INTPTLAT"},
                                         {"lon2", "lat2"},
                                         {"a_lat", "a_lon"},
                                         {"LONGITUD", "LATITUD"},
                                         {"경도", "위도"}})
        EXPECT_TRUE(is_geographic(x, y)) << x;
    for (const auto& [x, y] : name_pairs{{"colonies", "population"},
                                         {"longitudinal", "lateral"},
                                         {"along", "plate"},
                                         {"start_lon", "depth"},
                                         {"a_lon", "b_lon"},
                                         {"easting", "northing"}})
        EXPECT_FALSE(is_geographic(x, y)) << x;
    check_cases({{"minlon,minlat,maxlon,maxlat\n170,0,-170,1\n",
                  "#0 170 0 -170 1",
                  {{"x", "minlon,maxlon"}, {"y", "minlat,maxlat"}}},
                 {"a_lon,a_lat\n500,600\n", "#0 500 600", {{"x", "a_lon"}, {"y", "a_lat"}, {"geographic", "false"}}}});
}

TEST(file_import, parses_doubles_of_any_magnitude_and_sign_exactly) {
    using limits = std::numeric_limits<double>;
    std::vector<double> values = {-0.0, limits::max(), limits::lowest(), limits::min(), limits::denorm_min()};
    std::mt19937_64 random(1);
    while (values.size() < 1000)
        if (const auto value = std::bit_cast<double>(random()); std::isfinite(value)) values.push_back(value);

    std::string points = "x,y\n", commas = "x;y\n";
    std::vector<std::string> rows, features;
    for (const double value : values) {
        points += std::format("{},{:+.30E}\n", value, value);
        commas += std::format("{};{:.1100f}\n", value, value);
        rows.push_back(std::format(R"({{"x":{},"y":"{:.17g}"}})", value, value));
        features.push_back(make_feature(make_geometry("Point", std::format("[{},{:.400f}]", value, value))));
    }
    std::ranges::replace(commas, '.', ',');
    for (const std::string& text :
         {points, commas, std::format("[{}]", protocol::join_values(rows, ",")), make_collection(features)}) {
        const auto items = read_text(text, {{"geographic", "false"}}).items;
        ASSERT_EQ(items.size(), values.size());
        for (std::size_t index = 0; index < values.size(); ++index)
            for (const double actual : {items.get_geometry().xs[index], items.get_geometry().ys[index]})
                ASSERT_EQ(std::bit_cast<std::uint64_t>(actual), std::bit_cast<std::uint64_t>(values[index]))
                    << values[index];
    }
    check_cases({{"x,y\n1e-999,9007199254740993\n", "#0 0 9007199254740992"}});
}

TEST(file_import, interns_repeated_ids) {
    constexpr std::size_t distinct_count = 3000;
    std::string text = "id,x,y,t\n";
    for (std::size_t row = 0; row < 2 * distinct_count; ++row)
        text += std::format("p{},1,2,{}\n", row % distinct_count, row);
    const auto items = read_text(text, {{"id", "id"}, {"time", "t"}}).items;
    ASSERT_EQ(items.size(), 2 * distinct_count);
    for (std::size_t row = 0; row < 2 * distinct_count; ++row)
        ASSERT_EQ(items.get_ids().get_keys()[row], row % distinct_count);
}

}  // namespace quadscope::io::import_test
