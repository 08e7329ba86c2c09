"""`belay report`."""

import json
import re
import unittest
from html.parser import HTMLParser
from urllib.parse import unquote

from tests.tools.harness import BELAY, HERE, SUBJECT, ToolTest, line_of, read_findings

# Written by version 0.1.0. Every later version must read it, so it is never to be edited.
STORED = HERE / "fixtures/findings-0.1.0.jsonl"
HOSTILE = "</pre><script>alert(1)</script>&amp;\"'[a](b)\x1b[2J %s é"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), set(), set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links |= {value for name, value in attributes if name in ("href", "src")}
        self.ids |= {f"#{value}" for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


def finding(**fields):
    least = {"version": 1, "kind": "leak", "severity": "warning", "message": "m", "stack": []}
    return json.dumps(least | fields) + "\n"


class ReportTest(ToolTest):
    def report(self, feed, *options, **more):
        return self.call(BELAY, "report", *options, "-", feed=feed, **more)

    def record(self):
        for scenario in ("overflow", "short-read", "overflow"):
            self.call(BELAY, "run", "--json=out.%p.jsonl", SUBJECT, scenario)
        return sorted(self.folder.glob("out.*.jsonl"))

    def test_processes_merge(self):
        files = self.record()
        text = self.call(BELAY, "report", "--error-exitcode=7", *files, *files, status=7).stdout
        self.assertEqual(text.count("belay: error: "), 2)
        self.assertIn("program.cl:6:12 |     out[i] = i < 99", text)
        self.assertIn("seen 32 times in 2 processes", text)
        self.assertTrue(text.endswith("belay: 2 errors in 3 files\n"))

        page = self.call(BELAY, "report", "--html", *files).stdout
        self.assertIn(f"<mark><i>{line_of('values, small')}</i>    clEnqueueReadBuffer(", page)
        self.assertIn("free(small);", page)
        self.assertIn("i < 99 ? i * i : 0; // <x&y>", Page(page).text)

        log = self.call(BELAY, "report", "--sarif", *files, folder=HERE.parent).stdout
        results = {each["ruleId"]: each for each in json.loads(log)["runs"][0]["results"]}
        self.assertEqual(results["out-of-bounds"]["occurrenceCount"], 32)
        self.assertEqual(
            results["host-out-of-bounds"]["locations"][0]["physicalLocation"],
            {
                "artifactLocation": {"uri": "tools/subject.c", "uriBaseId": "SRCROOT"},
                "region": {"startLine": line_of("values, small")},
            },
        )

    def test_the_stored_file_is_read(self):
        stored = read_findings(STORED)
        log = json.loads(self.call(BELAY, "report", "--sarif", STORED).stdout)
        self.assertEqual(log["version"], "2.1.0")
        self.assertCountEqual(
            [(e["ruleId"], e["level"], e["occurrenceCount"]) for e in log["runs"][0]["results"]],
            [(each["kind"], each["severity"], each["count"]) for each in stored],
        )
        text = self.call(BELAY, "report", STORED).stdout
        page = Page(self.call(BELAY, "report", "--html", STORED).stdout)
        for each in stored:
            for words in (each["title"], each["stack"][0]["function"], each.get("hint", "")):
                self.assertIn(words, text)
                self.assertIn(words, page.text)
        self.assertEqual(page.links, page.ids)

    def test_what_tells_findings_apart(self):
        def at(folder, line, work_item):
            frame = {"function": "main", "file": f"{folder}/app.c", "line": line}
            return finding(stack=[frame], kernel={"name": "k", "line": 3, "work_item": work_item})

        feed = at("/a", 1, [0, 0, 0]) + at("/b", 1, [9, 0, 0]) + at("/a", 2, [0, 0, 0])
        text = self.report(feed + finding(kind="from-the-future", severity="error", new=1)).stdout
        self.assertEqual(re.findall(r"seen (\d+)", text), ["1", "2", "1"])
        self.assertTrue(text.startswith("belay: error: m [from-the-future]"))

    def test_other_programs_and_kernels_stay_apart(self):
        def called_in(module):
            frame = {"function": "main", "file": "main.c", "line": 5, "module": module}
            return finding(stack=[frame])

        def kernel_line(source):
            return finding(kernel={"name": "k", "line": 3, "source": source})

        feed = called_in("/a/one") + called_in("/b/one") + called_in("/a/two")
        feed += kernel_line("a[i] = 0;") + kernel_line("b[j] = 1;")
        self.assertEqual(re.findall(r"seen (\d+)", self.report(feed).stdout), ["2", "1", "1", "1"])

    def sarif(self, feed):
        return json.loads(self.report(feed, "--sarif").stdout)["runs"][0]

    def test_sarif_has_what_github_requires(self):
        table = (HERE.parents[1] / "src/base/kinds.c").read_text()
        kinds = re.findall(r'\[KIND_\w+\] =\s*{"(.*?)"', table)
        self.assertIn("leak", kinds)
        stripped = {"function": None, "file": None, "module": str(self.folder / "bin/app")}
        feed = finding(kind="from-the-future", stack=[{"offset": 1}, stripped])
        run = self.sarif(feed + "".join(finding(kind=kind) for kind in kinds))
        places = [each["locations"][0]["physicalLocation"] for each in run["results"]]
        self.assertEqual(places[0]["artifactLocation"]["uri"], "bin/app")
        for place in places:
            self.assertTrue(place["artifactLocation"]["uri"] and place["region"]["startLine"])
        for field in ("shortDescription", "fullDescription", "help"):
            texts = {rule[field]["text"] for rule in run["tool"]["driver"]["rules"]}
            self.assertEqual(len(texts), len(kinds) + 1)

    def test_sarif_doubles_braces_and_counts_code_points(self):
        for before, size_bytes in {"": 0, "/* é€😀 */ ": 16, "/* \ufffd */ ": 8}.items():
            source = before + "a[i] = 0; {0}"
            place = {"name": "k", "file": "k.cl", "line": 2, "column": size_bytes + 1}
            result = self.sarif(finding(kernel=place | {"source": source}))["results"][0]
            region = result["locations"][0]["physicalLocation"]["region"]
            self.assertEqual(region["startColumn"], len(before) + 1)
            self.assertEqual(region["snippet"]["text"], source)
            self.assertTrue(result["message"]["text"].endswith(" {{0}}"))

    def test_users_text_stays_text(self):
        frame = {"function": HOSTILE, "file": HOSTILE, "line": 1}
        feed = finding(
            kind=HOSTILE,
            message=HOSTILE,
            hint=HOSTILE,
            stack=[frame, {"module": HOSTILE}],
            kernel={"name": HOSTILE, "file": HOSTILE, "line": 1, "source": HOSTILE},
            related=[{"label": HOSTILE, "stack": [frame]}],
        )
        shown = HOSTILE.replace("\x1b", "\\x1b")
        self.assertNotIn("\x1b", self.report(feed).stdout)
        page = Page(self.report(feed, "--html").stdout)
        self.assertNotIn("script", page.tags)
        self.assertEqual(page.text.count(shown), 13)
        result = json.loads(self.report(feed, "--sarif").stdout)["runs"][0]["results"][0]
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertRegex(uri, r"^[\w%/.~-]+$")
        self.assertEqual(unquote(uri), HOSTILE)
        self.assertIn(r"\[a\](b)", result["message"]["text"])

    def test_files_as_they_get_saved(self):
        clean = STORED.read_text()
        for form in (
            "\ufeff" + clean.replace("\n", " \r\n\r\n\ufeff  "),
            clean.rstrip(),
            "".join(json.dumps(each, indent=2) for each in read_findings(STORED)),
        ):
            self.assertEqual(self.report(form).stdout, self.report(clean).stdout)

    def test_a_bad_line_is_named_and_the_rest_is_kept(self):
        for line, reason in {
            '{"version": 1, "kind": "le\n': "newline",
            "belay: error: text\n": "does not start with '{'",
            finding(version=2): "needs a newer Belay",
            finding(severity="grave"): '"severity" is not',
            finding(count=-1): '"count" is not',
            finding(message="m" * 2**22): "larger than 4 MiB",
            '{"a":' * 5000 + "\n": "depth",
        }.items():
            done = self.report(finding() + line + finding(message="n"), status=2)
            self.assertRegex(done.stderr, f"standard input:2 is not a finding: .*{reason}")
            self.assertIn("2 warnings", done.stdout)

    def test_mistakes_in_the_command(self):
        for words, reason in {
            (): "no findings file",
            ("absent.jsonl",): "cannot read 'absent.jsonl'",
            ("--sraif", "-"): "did you mean '--sarif'",
            ("--html", "--sarif", "-"): "only one",
            ("--error-exitcode=x", "-"): "not a whole number",
        }.items():
            done = self.call(BELAY, "report", *words, status=2)
            self.assertIn(reason, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_options_may_stand_anywhere_before_two_dashes(self):
        for name in ("first", "--html"):
            (self.folder / name).write_text(finding(severity="error", message=name))
        words = ["first", "--error-exitcode", "7", "--", "--html"]
        done = self.call(BELAY, "report", *words, status=7)
        self.assertIn("belay: 2 errors in 2 files", done.stdout)

    def test_no_findings(self):
        done = self.report("", "--error-exitcode=1")
        self.assertEqual(done.stdout, "belay: no findings in 1 file\n")
        self.assertEqual(json.loads(self.report("", "--sarif").stdout)["runs"][0]["results"], [])


if __name__ == "__main__":
    unittest.main()
