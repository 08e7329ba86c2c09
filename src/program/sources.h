/* The text of a program and of its headers, which reports quote: a record of CONTAINER_FILE fields.
 *
 * Applications hand binaries to others, so one holds that text only if it was built with -g. It
 * otherwise names it by a digest, under which the cache of whoever made the binary has it. */
#ifndef BELAY_PROGRAM_SOURCES_H
#define BELAY_PROGRAM_SOURCES_H

#include "program/program.h"
#include "program/record.h"

/* What is known of the text, which may be nothing. The record may have other fields too. */
struct bytes sources_of(const struct program *program);

/* Whether the text turns FP_CONTRACT off anywhere, which the bitcode does not say. */
bool sources_forbid_contraction(const struct program *program);

#endif
