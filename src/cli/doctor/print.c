/* The two written forms of a diagnosis, on standard output. */
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/doctor/steps.h"
#include "report/render.h"

static const char *status_of(const struct driver *driver)
{
    return problems_are_fatal(&driver->problems) ? "broken" : "ok";
}

static const char *severity_of(const struct problem *problem)
{
    return severity_name(problem->is_fatal ? SEVERITY_ERROR : SEVERITY_WARNING);
}

/* File names and drivers' messages must not drive the terminal. */
static const char *printable(const char *string)
{
    struct text out = {0};
    text_escape(&out, ESCAPE_NAME, string, strlen(string));
    return text_take(&out);
}

static size_t print_problems(const problem_list *problems, int indent)
{
    bool has_colour = render_wants_colour(STDOUT_FILENO);
    ARRAY_FOR_EACH(problem, problems) {
        const char *colour = problem->is_fatal ? "\033[1;31m" : "\033[1;35m";
        printf("%*s%s%s:%s %s [%s]\n", indent, "", has_colour ? colour : "", severity_of(problem),
               has_colour ? "\033[0m" : "", printable(problem->message), problem->kind);
        printf("%*s  fix: %s\n", indent, "", printable(problem->fix));
    }
    return problems->count;
}

void print_as_text(const struct diagnosis *diagnosis)
{
    size_t problem_count = 0;
    size_t working_count = 0;
    printf("loader: %s\n", diagnosis->loader ? printable(diagnosis->loader) : "none");
    ARRAY_FOR_EACH(driver, &diagnosis->drivers) {
        printf("\n%s: %s\n", printable(driver->icd), status_of(driver));
        if (driver->path)
            printf("  library: %s\n", printable(driver->path));
        ARRAY_FOR_EACH(device, &driver->devices)
            printf("  device: %s\n", printable(*device));
        problem_count += print_problems(&driver->problems, 2);
        working_count += !problems_are_fatal(&driver->problems);
    }
    if (diagnosis->problems.count)
        putchar('\n');
    problem_count += print_problems(&diagnosis->problems, 0);
    printf("\nDrivers that work: %zu of %zu. Problems: %zu.\n", working_count,
           diagnosis->drivers.count, problem_count);
}

static json_t *json_of_problems(const problem_list *problems)
{
    json_t *array = json_array();
    ARRAY_FOR_EACH(problem, problems)
        json_array_append_new(array, json_pack("{s:s, s:s, s:o, s:o}", "kind", problem->kind,
                                               "severity", severity_of(problem), "message",
                                               render_json_string(problem->message), "fix",
                                               render_json_string(problem->fix)));
    return array;
}

static json_t *json_of_driver(const struct driver *driver)
{
    json_t *devices = json_array();
    ARRAY_FOR_EACH(device, &driver->devices)
        json_array_append_new(devices, render_json_string(*device));
    return json_pack("{s:o, s:s, s:o?, s:o, s:o}", "icd", render_json_string(driver->icd), "status",
                     status_of(driver), "library", render_json_string(driver->path), "devices",
                     devices, "problems", json_of_problems(&driver->problems));
}

void print_as_json(const struct diagnosis *diagnosis)
{
    json_t *drivers = json_array();
    ARRAY_FOR_EACH(driver, &diagnosis->drivers)
        json_array_append_new(drivers, json_of_driver(driver));
    json_auto_t *all =
        json_pack("{s:o?, s:o, s:o}", "loader", render_json_string(diagnosis->loader), "drivers",
                  drivers, "problems", json_of_problems(&diagnosis->problems));
    json_dumpf(all, stdout, 0);
    putchar('\n');
}
