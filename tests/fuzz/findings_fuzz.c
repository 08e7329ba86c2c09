/* Findings files: whatever the reader accepts can be written in each form, and stays text there. */
#include <string.h>

#include "cli/report/formats.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct report_style style = {.root = "/src"};
    struct merge merge = {0};
    struct text problems = {0}, text = {0}, sarif = {0}, html = {0};
    bool is_whole = merge_read(&merge, "input", (const char *)data, size, &problems);
    assert(is_whole == !problems.length);
    size_t count = merge.findings.count;
    merge_read(&merge, "again", (const char *)data, size, &problems);
    merge_sort(&merge);
    assert(merge.findings.count == count);

    report_as_text(&text, &merge, &style);
    assert(!strchr(text.bytes, '\033'));
    report_as_html(&html, &merge, &style);
    assert(!strstr(html.bytes, "<x"));
    report_as_sarif(&sarif, &merge, &style);
    json_t *log = json_loads(sarif.bytes, 0, NULL);
    const json_t *run = json_array_get(json_object_get(log, "runs"), 0);
    assert(run && json_array_size(json_object_get(run, "results")) == count);

    json_decref(log);
    text_free(&html);
    text_free(&sarif);
    text_free(&text);
    text_free(&problems);
    merge_free(&merge);
    return 0;
}
