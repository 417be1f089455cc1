"""Real profiles, and addresses from many modules."""

import random
import shlex
import shutil
import subprocess

import corpus
import measure


def record(bench, name, mode, command, frequency=1000):
    data = bench.home / f"{name}.data"
    subprocess.run(["perf", "record", "-q", "-N", "-F", str(frequency), "--call-graph", mode, "-o", data, "--", "sh", "-c", command],
                   stdout=subprocess.DEVNULL, check=True)
    return f"perf script -i {shlex.quote(str(data))}"


def filter_rows(bench, script):
    program = shlex.quote(str(bench.program))
    alone = measure.median(f"{script} --no-inline")
    yield ["`perf script --no-inline`", measure.milliseconds(alone), ""]
    for title, tail in {r"`... \| addrsweep --perf`": f"--no-inline | {program} --perf", "`perf script --inline`": "--inline",
                        "`perf script -F +srcline`": "-F +srcline"}.items():
        time_taken = measure.median(f"{script} {tail}", rounds=measure.QUICK_ROUNDS if "addrsweep" in title else 1)
        yield [title, measure.milliseconds(time_taken), f"{time_taken / alone:.2f}x the first"]

    text = subprocess.check_output(f"{script} --no-inline", shell=True)
    long = bench.home / "long"
    peaks = []
    for size in 10 ** 8, 10 ** 9:
        long.write_bytes(text * (size // len(text) + 1))
        peaks.append(measure.trial([bench.program, "--perf"], long)[1])
    time_taken = measure.median([bench.program, "--perf"], long, measure.ROUNDS)
    yield ["1 GB of that text", measure.milliseconds(time_taken),
           f"{long.stat().st_size / time_taken / 1e6:,.0f} MB/s, in {peaks[1]:.0f} MB (100 MB of it: {peaks[0]:.0f} MB)"]
    long.unlink()


def child_rows(bench):
    links = bench.home / "links"
    links.mkdir(exist_ok=True)
    (links / "addr2line").unlink(missing_ok=True)
    (links / "addr2line").symlink_to(bench.program)
    app = bench.home / "builds/plain/app"
    if app.exists():
        script = record(bench, "child", "dwarf", f"{shlex.quote(str(app))} --gtest_repeat=4000")
        ours, theirs = (measure.median(f"PATH={path} {script} --inline", rounds=1) for path in (f"{shlex.quote(str(links))}:/usr/bin", "/usr/bin"))
        yield ["`perf script --inline` on GoogleTest, with our addr2line", measure.milliseconds(ours), f"GNU's: {measure.milliseconds(theirs)} ms"]
    name, binary = max(bench.binaries.items(), key=lambda item: item[0] == "ceph-osd")
    addresses = corpus.write_addresses(bench.home / "addresses", corpus.sample(corpus.functions(binary), 1000))
    longest = max(measure.lockstep([links / "addr2line", "-afi", "-e", binary], addresses)[1] for _ in range(measure.ROUNDS))
    yield [f"The slowest reply of our addr2line on {name}", measure.milliseconds(longest), ""]


def modules_rows(bench):
    """500 distinct copies of GoogleTest, with 256 descriptors."""
    app = bench.home / "builds/plain/app"
    if not app.exists() or not shutil.which("llvm-symbolizer"):
        return
    folder = bench.home / "modules"
    folder.mkdir(exist_ok=True)
    for number in range(500):
        shutil.copy(app, folder / str(number))
    generator = random.Random(1)
    lines = corpus.write(bench.home / "addresses", (f"{folder}/{generator.randrange(500)} {start + offset:#x}"
                                                    for (start, _, _), offset in corpus.sample(corpus.functions(app), 100_000)))
    ours = measure.median(f"ulimit -n 256; {shlex.quote(str(bench.program))} -fiC", lines, measure.ROUNDS)
    theirs = measure.seconds("ulimit -n 256; llvm-symbolizer --cache-size=99999999999", lines)
    yield ["100,000 addresses over 500 modules", measure.milliseconds(ours), f"llvm-symbolizer: {measure.milliseconds(theirs)} ms, {theirs / ours:.1f}x"]
    shutil.rmtree(folder)


def own_job(bench):
    name, binary = max(bench.binaries.items(), key=lambda item: item[0] == "vmlinux")
    addresses = corpus.write_addresses(bench.home / "profiled", corpus.sample(corpus.functions(binary), 300_000))
    return f"for run in 1 2 3 4; do {shlex.join([str(bench.program), '-afiC', '-e', str(binary), f'--input={addresses}'])}; done"


def python_job(bench):
    python = bench.binaries.get("python")
    return f"{shlex.quote(str(python))} -c 'sum(len(str(i)) for i in range(6_000_000))'" if python else own_job(bench)


def report(bench):
    script = record(bench, "filter", "dwarf", python_job(bench))
    return measure.table(["", "ms", ""], [*filter_rows(bench, script), *child_rows(bench), *modules_rows(bench)])
