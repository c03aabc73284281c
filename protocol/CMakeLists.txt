find_package(nlohmann_json REQUIRED)

quadscope_add_module(PUBLIC quadscope_common nlohmann_json::nlohmann_json)
