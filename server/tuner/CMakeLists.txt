quadscope_add_module(PUBLIC quadscope::spatial quadscope_protocol)
