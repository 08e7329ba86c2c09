/* The limits on how deeply statements nest, and on the length of one expression. Clang's time grows
 * with the square of the depth, so they are tested on the text, before it parses. */
#ifndef BELAY_COMPILER_FRONT_NESTING_H
#define BELAY_COMPILER_FRONT_NESTING_H

#include "base/text.h"

/* If not, it logs an error at the place that the text's line markers give. Only for preprocessed
 * text can the answer be relied on. */
bool nesting_is_within_limits(const char *source, struct text *log);

#endif
