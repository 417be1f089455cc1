// Makes a program that it is linked into print its stack when it faults, by way of some library.
#if defined GLOG
#include <glog/logging.h>
static const int installed = (google::InstallFailureSignalHandler(), 0);
#elif defined ABSEIL
#include <absl/debugging/failure_signal_handler.h>
static const int installed = (absl::InstallFailureSignalHandler({}), 0);
#else
#include <boost/stacktrace.hpp>
#include <csignal>
#include <iostream>
static void report(int)
{
    std::cerr << boost::stacktrace::stacktrace();
    std::_Exit(1);
}
static const auto installed = std::signal(SIGSEGV, report);
#endif
