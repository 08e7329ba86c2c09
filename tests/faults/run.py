#!/usr/bin/env python3
"""Run the fault cases under Belay and judge its findings, or see what a plain runtime does."""

import argparse
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CFLAGS = [
    "-std=c11",
    "-g",
    "-O1",
    "-fno-omit-frame-pointer",
    *shlex.split(os.environ.get("CFLAGS", "")),
]
BELAY_TIMEOUT = 15
PLAIN_TIMEOUT = 10
SKIPPED = 77
Finding = dict[str, Any]


@dataclass
class Case:
    source: Path
    kind: str
    cflags: list[str]
    options: list[str]
    allows_sanitizer: bool
    words: str
    needs: str

    @property
    def name(self) -> str:
        return self.source.stem


class LackError(Exception):
    """The system refuses something that a case needs."""


Judge = Callable[[Case, Path, str, list[str]], str | None]


@dataclass
class Run:
    status: int | None  # None: timed out
    lines: list[str]
    stderr: str

    def lacks(self, word: str) -> str | None:
        """Say why the program did not end by printing `word`, or None if it did."""
        if self.status is None:
            return "timed out"
        if word not in self.lines:
            return f'no "{word}" (status {self.status}) {"; ".join(self.lines[-8:])}'.rstrip()
        if self.status < 0 or (word == "ok" and self.status != 0):
            return f'status {self.status} after "{word}"'
        return None


def load(source: Path) -> Case:
    pattern = r"^// (expect|says|cflags|options|sanitizer|needs): (.+)$"
    header = dict(re.findall(pattern, source.read_text(), re.MULTILINE))
    if "expect" not in header:
        sys.exit(f"{source}: no '// expect:' line")
    cflags, options = (shlex.split(header.get(key, "")) for key in ("cflags", "options"))
    allows_sanitizer = header.get("sanitizer") != "no"
    words, needs = (header.get(key, "") for key in ("says", "needs"))
    return Case(source, header["expect"], cflags, options, allows_sanitizer, words, needs)


def fault_lines(path: Path) -> set[int]:
    lines = path.read_text().splitlines() if path.exists() else []
    return {number for number, line in enumerate(lines, 1) if line.endswith("// FAULT")}


def build(case: Case, work: Path) -> None:
    command = [
        "cc",
        *CFLAGS,
        f"-I{HERE}",
        str(case.source),
        "-o",
        str(work / case.name),
        "-lOpenCL",
        "-lm",
        *case.cflags,
    ]
    if subprocess.run(command, check=False).returncode:
        sys.exit(f"{case.source}: does not compile")


def execute(case: Case, work: Path, prefix: list[str], fixed: bool, timeout: int) -> Run:
    command = [*prefix, f"./{case.name}", *(["fixed"] if fixed else [])]
    env = {**os.environ, "CASE_DIR": str(case.source.parent)}
    out, err = work / "stdout", work / "stderr"
    with out.open("w") as stdout, err.open("w") as stderr:
        process = subprocess.Popen(
            command, cwd=work, env=env, stdout=stdout, stderr=stderr, start_new_session=True
        )
    status: int | None = None
    try:
        status = process.wait(timeout)
    except subprocess.TimeoutExpired:
        pass
    finally:
        if status is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    return Run(
        status, out.read_text(errors="replace").splitlines(), err.read_text(errors="replace")
    )


def points_at_fault(finding: Finding, case: Case) -> bool:
    if (finding.get("kernel") or {}).get("line") in fault_lines(case.source.with_suffix(".cl")):
        return True
    marked = fault_lines(case.source)
    return any(
        Path(frame.get("file") or "").name == case.source.name and frame.get("line") in marked
        for frame in finding.get("stack") or []
    )


def judge_run(case: Case, work: Path, belay: str, extra: list[str]) -> str | None:
    """Say why the case fails under Belay, or None if it passes."""
    report = work / "findings.jsonl"
    prefix = [belay, "run", f"--json={report}", *extra, *case.options, "--"]

    def attempt(fixed: bool) -> tuple[Run, list[Finding]]:
        report.unlink(missing_ok=True)
        run = execute(case, work, prefix, fixed, BELAY_TIMEOUT)
        lines = report.read_text().splitlines() if report.exists() else []
        return run, [json.loads(line) for line in lines if line.strip()]

    def kinds(findings: list[Finding]) -> str:
        return ", ".join(sorted({str(finding.get("kind")) for finding in findings})) or "nothing"

    if case.kind != "none":
        run, findings = attempt(fixed=False)
        if why := run.lacks("survived"):
            return f"faulty run: {why}"
        if case.needs and any(f"refuses {case.needs}" in each["message"] for each in findings):
            raise LackError(case.needs)
        matching = [finding for finding in findings if finding.get("kind") == case.kind]
        if not matching:
            return f"expected {case.kind}, found {kinds(findings)}"
        if not any(points_at_fault(finding, case) for finding in matching):
            return f"{case.kind} found, but not at a FAULT line"
        said = [f"{finding['message']}\n{finding.get('hint', '')}" for finding in matching]
        if not any(case.words in words for words in said):
            return f"{case.kind} found, but it says {said}"
    run, findings = attempt(fixed=case.kind != "none")
    if why := run.lacks("ok"):
        return f"correct run: {why}"
    alarms = [finding for finding in findings if finding.get("kind") != "unchecked"]
    return f"correct run: false alarm ({kinds(alarms)})" if alarms else None


def judge_replay(case: Case, work: Path, belay: str, extra: list[str]) -> str | None:
    """Say why the case's captures do not give its finding again, or None if they do."""
    report, folder = work / "findings.jsonl", work / f"{case.name}.captures"

    def places() -> set[str]:
        findings = [json.loads(line) for line in report.read_text().splitlines()]
        return {
            json.dumps([finding[key] for key in ("severity", "title", "kernel")])
            for finding in findings
            if finding["kind"] == case.kind
        }

    prefix = [belay, "run", f"--json={report}", f"--capture={folder}", *extra, *case.options, "--"]
    execute(case, work, prefix, False, BELAY_TIMEOUT)
    (work / case.name).unlink()
    wanted, found = places(), set()
    drivers = [word for word in extra if word.startswith("--driver=")]
    for path in folder.iterdir():
        command = [belay, "replay", f"--json={report}", *drivers, str(path)]
        subprocess.run(command, cwd=folder, capture_output=True, timeout=BELAY_TIMEOUT, check=False)
        found |= places()
    return None if wanted and found == wanted else f"the run gave {wanted}, and the replay {found}"


def run_belay(cases: list[Case], work: Path, belay: str, extra: list[str], judge: Judge) -> int:
    failed = skipped = 0
    for case in cases:
        build(case, work)
        try:
            why = judge(case, work, belay, extra)
        except json.JSONDecodeError as error:
            why = f"malformed findings: {error}"
        except LackError as lack:
            skipped += 1
            print(f"SKIP {case.name}: the system refuses {lack}", flush=True)
            continue
        if why:
            failed += 1
            print(f"FAIL {case.name}: {why}", flush=True)
    print(f"{len(cases) - failed - skipped} passed, {failed} failed")
    return 1 if failed else SKIPPED if skipped == len(cases) else 0


def classify(run: Run) -> str:
    if run.status == SKIPPED:
        return "unsupported"
    if run.status is None or "gave up waiting" in run.lines:
        return "hang"
    if run.status < 0:
        return "crash"
    if run.stderr.strip():
        return "reported"
    if "survived" not in run.lines:
        return "crash"
    return "error-code" if any(line.startswith("error code") for line in run.lines) else "silent"


def run_plain(cases: list[Case], work: Path, prefix: list[str], logs: Path | None) -> int:
    def attempt(case: Case, fixed: bool) -> Run:
        run = execute(case, work, prefix, fixed, PLAIN_TIMEOUT)
        if logs:
            logs.mkdir(parents=True, exist_ok=True)
            text = "\n".join([f"status {run.status}", *run.lines, run.stderr[:20000]])
            (logs / f"{case.name}{'.fixed' if fixed else ''}.log").write_text(text)
        return run

    totals: Counter[str] = Counter()
    print(f"{'case':32} {'kind':20} {'outcome':12} correct run")
    for case in cases:
        build(case, work)
        correct = attempt(case, fixed=case.kind != "none")
        why = correct.lacks("ok")
        if case.kind == "none":
            outcome = "none-failed" if why else "none-passed"
        else:
            outcome = classify(attempt(case, fixed=False))
        totals[outcome] += 1
        note = why or ("ok, with stderr" if correct.stderr.strip() else "ok")
        print(f"{case.name:32} {case.kind:20} {outcome:12} {note}", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in sorted(totals.items())))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--belay", help="the belay executable")
    mode.add_argument("--plain", action="store_true", help="classify outcomes without Belay")
    parser.add_argument("--dir", type=Path, default=HERE, help="directory of cases")
    parser.add_argument("--args", default="", help="extra options for `belay run`")
    parser.add_argument(
        "--defaults", action="store_true", help="without --checks=all and --kernel-timeout"
    )
    parser.add_argument(
        "--sanitized", action="store_true", help="leave out the cases that a sanitizer would upset"
    )
    parser.add_argument(
        "--replay", action="store_true", help="capture each fault, and expect it from the replay"
    )
    parser.add_argument("--prefix", default="", help="with --plain: command to run each case under")
    parser.add_argument("--logs", type=Path, help="with --plain: keep each run's output here")
    parser.add_argument("--kinds", default="", help="only these kinds, comma-separated")
    parser.add_argument("--skip-kinds", default="", help="leave out these kinds")
    parser.add_argument("--skip", default="", help="leave out these cases")
    parser.add_argument("names", nargs="*", metavar="NAME")
    # argparse would take the value in `--args --some-option` for an option of its own.
    words = iter(sys.argv[1:])
    options = parser.parse_args(
        [f"{word}={next(words, '')}" if word == "--args" else word for word in words]
    )

    cases = [load(source) for source in sorted(options.dir.resolve().glob("*.c"))]
    if unknown := set(options.names) - {case.name for case in cases}:
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    cases = [
        case
        for case in cases
        if (not options.names or case.name in options.names)
        and (not options.kinds or case.kind in options.kinds.split(","))
        and case.kind not in options.skip_kinds.split(",")
        and case.name not in options.skip.split(",")
    ]
    if not cases:
        parser.error("no case selected")
    cases = [case for case in cases if case.allows_sanitizer or not options.sanitized]
    if not cases:
        return SKIPPED
    with tempfile.TemporaryDirectory() as work:
        if options.plain:
            return run_plain(cases, Path(work), shlex.split(options.prefix), options.logs)
        belay = os.path.abspath(options.belay) if os.sep in options.belay else options.belay
        thorough = [] if options.defaults else ["--checks=all", "--kernel-timeout=2s"]
        judge = judge_replay if options.replay else judge_run
        return run_belay(cases, Path(work), belay, [*thorough, *shlex.split(options.args)], judge)


if __name__ == "__main__":
    sys.exit(main())
