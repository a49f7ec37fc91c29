/* Commands whose work is done by faultline-server, which has the heavy libraries. */
#pragma once

/* Becomes that program, with `word` before the `count` arguments. Returns an exit status only on
 * failure. */
int fl_become_server(const char *word, int count, char *const *arguments);
