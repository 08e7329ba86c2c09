#include "cli/doctor/diagnosis.h"

#include <ctype.h>
#include <string.h>

void problem_add(problem_list *problems, enum gravity gravity, const char *kind, const char *fix,
                 const char *format, ...)
{
    struct text message = {0};
    TEXT_PRINT_ARGUMENTS(&message, format);
    ARRAY_PUSH(problems, (struct problem){kind, text_take(&message), fix, gravity == FATAL});
}

bool problems_are_fatal(const problem_list *problems)
{
    ARRAY_FOR_EACH(problem, problems)
        if (problem->is_fatal)
            return true;
    return false;
}

bool string_list_has(const string_list *list, const char *string)
{
    ARRAY_FOR_EACH(item, list)
        if (strcmp(*item, string) == 0)
            return true;
    return false;
}

bool string_list_add(string_list *list, const char *string)
{
    return !string_list_has(list, string) && ARRAY_PUSH(list, string);
}

const char *shell_word(const char *string)
{
    bool is_plain = *string;
    OWNED struct text quoted = {0};
    for (const char *c = string; *c; c++) {
        is_plain &= isalnum((unsigned char)*c) || strchr("/._-+:,@", *c);
        if (*c == '\'')
            text_puts(&quoted, "'\\''");
        else
            text_append(&quoted, c, 1);
    }
    return is_plain ? string : text_format("'%s'", text_string(&quoted));
}
