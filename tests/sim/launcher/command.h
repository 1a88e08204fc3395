/* Running the user's command with the simulated driver loaded into it and all that it starts. */
#pragma once

#include "base/error.h"

/* Holds back the signals to be passed on, so that none ends the launcher before it has cleaned up. */
void command_hold_signals();

/* Waits for the command, and gives its status as waitpid does. */
bool command_run(char **words, const char *root, int *status, Error *error);

/* The exit code for that status. If a signal ended the command, the same signal ends the caller. */
int command_pass_on(int status);
