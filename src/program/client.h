/* Calling belay-cc. Starting it costs as much as a small compilation, so it stays for a moment
 * after each answer, and the next request reuses it. It is not the application's child meanwhile.
 */
#ifndef BELAY_PROGRAM_CLIENT_H
#define BELAY_PROGRAM_CLIENT_H

#include "program/program.h"
#include "program/protocol.h"

/* Sends `request`, after adding the working folder and the time limit to it, and fills the empty
 * `reply`. BUILD_OK only if that says REPLY_IS_OK. Appends the compiler's diagnostics, or the
 * reason why it gave none, to `log`. Any thread may call it. */
enum build_status client_call(struct text *request, struct text *reply, struct text *log);

#endif
