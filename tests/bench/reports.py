"""From perf.data to each report."""

import shlex
import statistics
import subprocess

import measure
import profiles

FORMATS = "folded", "top", "flamegraph", "pprof", "json"
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


def interleaved(commands, source="/dev/null"):
    rounds = [[measure.seconds(command, source) for command in commands] for _ in range(measure.QUICK_ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds)]


def column(bench, name, mode, command):
    script = profiles.record(bench, name, mode, command, frequency=4000)
    program = shlex.quote(str(bench.program))
    ours = f"{program} --perf --input={shlex.quote(str(bench.home / name))}.data --format="
    folded = shlex.quote(str(bench.home / "folded"))
    subprocess.run(f"{ours}folded >{folded}", shell=True, check=True, stderr=subprocess.DEVNULL)
    alone, usual, *times = interleaved([f"{script} --no-inline", f"{script} --inline && perl {FLAMEGRAPH} {folded}",
                                        *(ours + name for name in FORMATS)])
    graph = times[FORMATS.index("flamegraph")]
    yield measure.milliseconds(alone)
    yield f"{measure.milliseconds(usual)}, {usual / graph:.1f}x our flame graph"
    yield from (f"{measure.milliseconds(time_taken)}, {time_taken / alone:.2f}x" for time_taken in times)

    text = subprocess.check_output(f"{script} --no-inline", shell=True, stderr=subprocess.DEVNULL)
    short, long = bench.home / "short", bench.home / "long"
    short.write_bytes(text)
    long.write_bytes(text * 10)
    commands = [[bench.program, "--perf", f"--format={name}"] for name in FORMATS]
    times = interleaved(commands, long)
    for command, time_taken in zip(commands, times):
        peaks = (measure.trial(command, source, pattern="")[1] for source in (short, long))
        yield f"{10 * len(text) / time_taken / 1e6:,.0f} MB/s, {time_taken / times[0]:.2f}x; " + " and ".join(f"{peak:.0f}" for peak in peaks) + " MB"
    long.unlink()


def report(bench):
    titles = ["`perf script --no-inline`", "`perf script --inline`, and flamegraph.pl", *(f"perf.data to `{name}`" for name in FORMATS),
              *(f"Text to `{name}`" for name in FORMATS)]
    jobs = {"Python, DWARF chains": ("dwarf", profiles.python_job(bench)),
            "addrsweep, DWARF chains": ("dwarf", profiles.own_job(bench)),
            "g++ and find, frame pointers": ("fp", "g++ -O2 -c -o /dev/null -x c++ -include regex -include format -std=c++20 - <<E\n"
                                             'std::string f(int i) { return std::format("{}", std::regex_match("a", std::regex("a"))); }\nE\n'
                                             "find /usr -name none")}
    tests = bench.home / "builds/plain/app"
    if tests.exists():
        jobs["GoogleTest, DWARF chains"] = "dwarf", f"{shlex.quote(str(tests))} --gtest_repeat=40000"
    columns = [list(column(bench, f"report{number}", *job)) for number, job in enumerate(jobs.values())]
    return measure.table(["ms", *jobs], [list(row) for row in zip(titles, *columns)])
