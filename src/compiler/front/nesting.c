/* Reads just enough of C to keep a stack of the brackets and statements that are open. Where that
 * is not enough to tell, as after a compound literal, it counts too few. */
#include "compiler/front/nesting.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "program/limits.h"

#define OPERATOR_CHARACTERS "+-*/%&|^<>=!?"

enum construct {
    BRACE,
    BRACKET, /* round or square */
    IF,      /* it may yet have an `else` */
    DO,      /* it has yet to reach its `while` */
    STATEMENT,
};

struct level {
    enum construct construct;
    unsigned outer_operators; /* the count to go back to after a bracket */
};

struct scanner {
    const char *at, *file;
    int file_length;
    unsigned long line;
    ARRAY(struct level) open;
    unsigned statements, brackets; /* that are open */
    unsigned operators;            /* binary ones, in the innermost bracket's current expression */
    bool is_after_operand, is_after_statement;
};

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

/* The preprocessor writes `# LINE "FILE"` before the line that it describes. */
static void read_line_marker(struct scanner *scanner)
{
    char *after = NULL;
    scanner->line = strtoul(scanner->at + strlen("# "), &after, 10) - 1;
    scanner->file = after + strspn(after, " \"");
    scanner->file_length = (int)strcspn(scanner->file, "\"\n");
    scanner->at = strchrnul(after, '\n');
}

static void skip_to_token(struct scanner *scanner)
{
    for (const char *at; *(at = scanner->at);) {
        if (isspace((unsigned char)*at)) {
            scanner->line += *scanner->at++ == '\n';
        } else if (at[0] == '/' && at[1] == '/') {
            scanner->at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            scanner->at = end ? end + 2 : at + strlen(at);
        } else if (at[0] == '#' && at[1] == ' ' && isdigit((unsigned char)at[2])) {
            read_line_marker(scanner);
        } else {
            return;
        }
    }
}

static size_t token_length(const char *token)
{
    const char *end = token + 1;
    if (*token == '"' || *token == '\'') {
        while (*end && *end != '\n' && *end != *token)
            end += *end == '\\' && end[1] ? 2 : 1;
        end += *end == *token;
    } else if (isdigit((unsigned char)*token)) {
        while (is_word_character(*end) || *end == '.' ||
               ((*end == '+' || *end == '-') && strchr("eEpP", end[-1])))
            end++;
    } else if (is_word_character(*token)) {
        while (is_word_character(*end))
            end++;
    } else if (*token == '-' && *end == '>') {
        end++;
    }
    return (size_t)(end - token);
}

static bool is_word(const char *token, const char *word)
{
    return !strncmp(token, word, strlen(word)) && !is_word_character(token[strlen(word)]);
}

static struct level *innermost(const struct scanner *scanner)
{
    return scanner->open.count ? &scanner->open.items[scanner->open.count - 1] : NULL;
}

static bool is_statement(const struct level *level)
{
    return level && level->construct != BRACE && level->construct != BRACKET;
}

static void open_level(struct scanner *scanner, enum construct construct)
{
    ARRAY_PUSH(&scanner->open, ((struct level){construct, scanner->operators}));
    if (is_statement(innermost(scanner)))
        scanner->statements++;
    else
        scanner->brackets++;
    scanner->operators = 0;
}

/* A statement has ended, and with it those that it is the body of, up to one that `token`
 * continues. Returns whether there is such a one. */
static bool close_statements(struct scanner *scanner, const char *token)
{
    for (struct level *level; is_statement(level = innermost(scanner));) {
        if ((level->construct == IF && is_word(token, "else")) ||
            (level->construct == DO && is_word(token, "while"))) {
            level->construct = STATEMENT;
            return true;
        }
        scanner->open.count--;
        scanner->statements--;
    }
    return false;
}

static void close_bracket(struct scanner *scanner)
{
    close_statements(scanner, "");
    const struct level *level = innermost(scanner);
    if (!level)
        return;
    scanner->operators = level->construct == BRACE ? 0 : level->outer_operators;
    scanner->open.count--;
    scanner->brackets--;
}

static void read_token(struct scanner *scanner, const char *token, size_t length)
{
    bool is_continued = scanner->is_after_statement && close_statements(scanner, token);
    if (*token == '{' || *token == '(' || *token == '[')
        open_level(scanner, *token == '{' ? BRACE : BRACKET);
    else if (*token == '}' || *token == ')' || *token == ']')
        close_bracket(scanner);
    else if (*token == ';' || *token == ',')
        scanner->operators = 0;
    else if (length == 1 && strchr(OPERATOR_CHARACTERS, *token))
        scanner->operators += scanner->is_after_operand;
    else if (is_word(token, "if"))
        open_level(scanner, IF);
    else if (is_word(token, "do"))
        open_level(scanner, DO);
    else if (is_word(token, "for") || is_word(token, "switch") ||
             (is_word(token, "while") && !is_continued))
        open_level(scanner, STATEMENT);
    scanner->is_after_statement = *token == ';' || *token == '}';
    scanner->is_after_operand = is_word_character(*token) || strchr(")]'", *token);
}

bool nesting_is_within_limits(const char *source, struct text *log)
{
    struct scanner scanner = {.at = source, .file = "", .line = 1};
    bool is_too_deep = false, is_too_long = false;
    /* Clang itself stops at too many brackets. */
    while (!is_too_deep && !is_too_long && scanner.brackets <= LIMIT_NESTED_BRACKETS) {
        skip_to_token(&scanner);
        if (!*scanner.at)
            break;
        size_t length = token_length(scanner.at);
        read_token(&scanner, scanner.at, length);
        scanner.at += length;
        is_too_deep = scanner.statements > LIMIT_NESTED_STATEMENTS;
        is_too_long = scanner.operators > LIMIT_EXPRESSION_OPERATORS;
    }
    ARRAY_FREE(&scanner.open);
    if (is_too_deep)
        text_printf(log,
                    "%.*s:%lu: error: statements are nested past the limit of %d levels\n"
                    "note: each 'else if' is one more level; a 'switch' or a table is not\n",
                    scanner.file_length, scanner.file, scanner.line, LIMIT_NESTED_STATEMENTS);
    if (is_too_long)
        text_printf(log,
                    "%.*s:%lu: error: this expression is past the limit of %d operators\n"
                    "note: split it into statements, or loop over a table of its terms\n",
                    scanner.file_length, scanner.file, scanner.line, LIMIT_EXPRESSION_OPERATORS);
    return !is_too_deep && !is_too_long;
}
