// Each command's options. A command throws std::invalid_argument for a usage error, and other exceptions for a failure.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "loadtest/load_worker.hpp"
#include "relay/transport/broker.hpp"

namespace quadscope::cli {

struct network_options {
    std::string host = "127.0.0.1";
    std::uint16_t port = 8080;
    std::string public_url;
    std::vector<std::string> allowed_hosts;
    std::optional<std::size_t> memory_limit_bytes;
    relay::broker_options broker;
};

struct serve_options {
    network_options network;
    std::string scene;  ///< Empty for the default, or for that of `data`.
    std::string data;
    std::map<std::string, std::string> reader;  ///< How to read `data`.
    std::vector<std::string> settings;
    unsigned threads = 0;  ///< 0 for all cores.
    std::string token, watch_token;
    bool open_control = false, is_private = false, is_data_public = false;
    std::optional<std::size_t> guest_rooms;
};

struct remote_options {
    std::string url = "http://127.0.0.1:8080/";
    std::string room, token;
};

struct ctl_options {
    remote_options remote;
    std::string method;
    std::vector<std::string> assignments;
    bool is_csv = false;
    double hz = 1;
    std::optional<std::size_t> lines;
    std::size_t samples = 5;
};

struct loadtest_options : loadtest::load_settings {
    remote_options remote;
    double seconds = 10;
    std::optional<double> min_fps, max_age_ms;
    unsigned threads = 0;  ///< 0 for half the cores.
    bool is_json = false;
};

struct tune_options {
    std::string path;
    std::map<std::string, std::string> reader;  ///< How to read the file.
    std::string workload = "box";
    std::optional<std::size_t> k;
    std::optional<double> query_size;      ///< In the data's units.
    std::optional<std::uint64_t> queries;  ///< For each rebuild.
    bool is_float = false;
    bool is_json = false;
};

void run_serve(const serve_options& options);
void run_edge(const network_options& options);
void run_ctl(const ctl_options& options);
void run_sweep(const ctl_options& options);
void run_loadtest(const loadtest_options& options);
void run_tune(const tune_options& options);

}  // namespace quadscope::cli
