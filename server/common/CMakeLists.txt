quadscope_add_module(PUBLIC Boost::headers Threads::Threads PRIVATE Boost::url spdlog::spdlog TBB::tbb)
# Asio then allocates handlers and coroutine frames by operator new, which the emergency reserve covers.
target_compile_definitions(quadscope_common PUBLIC BOOST_ASIO_DISABLE_STD_ALIGNED_ALLOC BOOST_ASIO_DISABLE_BOOST_ALIGN)
# A unity build includes each source, so GCC takes a coroutine frame that holds a lambda for a type in a header.
target_compile_options(quadscope_common PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
