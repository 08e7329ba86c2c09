/* A test that reads its own findings, usually with the costly kernel checks on. */
#ifndef BELAY_TESTS_SHADOW_FINDINGS_H
#define BELAY_TESTS_SHADOW_FINDINGS_H

#include <jansson.h>

#include "support/opencl.h"
#include "support/scratch.h"

#define FINDINGS_FILE "findings.jsonl"

static FILE *findings_file;

/* Call it before the first OpenCL call, which reads the settings. */
static inline int findings_set_up_for(const char *checks, void **state)
{
    if (scratch_enter(state) || setenv("BELAY_CHECKS", checks, 1) ||
        setenv("BELAY_JSON", FINDINGS_FILE, 1) || setenv("BELAY_LOG", "/dev/null", 1))
        return 1;
    findings_file = fopen(FINDINGS_FILE, "w+e");
    return !findings_file || opencl_set_up(state);
}

static inline int findings_set_up(void **state)
{
    return findings_set_up_for("data-race,uninitialized-read,-unchecked", state);
}

static inline int findings_tear_down(void **state)
{
    return opencl_tear_down(state) || fclose(findings_file) || scratch_leave(state);
}

/* An array of those made since the last call, once the queue is empty. */
static inline json_t *findings_take(void)
{
    assert_cl(clFinish(cl.queue));
    json_t *findings = json_array();
    char *line = NULL;
    size_t capacity = 0;
    clearerr(findings_file);
    while (getline(&line, &capacity, findings_file) > 0)
        assert_int_equal(json_array_append_new(findings, json_loads(line, 0, NULL)), 0);
    free(line);
    return findings;
}

static inline const char *finding_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline void assert_no_finding(void)
{
    json_t *findings = findings_take();
    if (json_array_size(findings))
        fail_msg("a false alarm: %s", finding_text(json_array_get(findings, 0), "message"));
    json_decref(findings);
}

/* The caller drops it. */
static inline json_t *take_one_finding(const char *kind)
{
    json_t *findings = findings_take(), *finding = json_incref(json_array_get(findings, 0));
    assert_int_equal(json_array_size(findings), 1);
    assert_string_equal(finding_text(finding, "kind"), kind);
    json_decref(findings);
    return finding;
}

static inline cl_mem fresh_buffer(size_t size_bytes)
{
    cl_int err = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, size_bytes, NULL, &err);
    assert_cl(err);
    return buffer;
}

#endif
