/*
 * Taking turns between the daemon's probes and the commands that people run. Each side shows itself by a
 * shared lock on a folder of sysfs. That needs no file to be made and no rights, is seen across users and PID
 * and mount namespaces, never blocks, and ends with its holder. A network namespace has a sysfs of its own.
 */
#pragma once

typedef enum Party { PARTY_COMMAND, PARTY_PROBE } Party;

/* All zeros is not taken. */
typedef struct Turn {
    bool taken;
    int descriptor;
} Turn;

/* False where sysfs cannot be locked, so that nobody can be seen either. */
bool turn_take(Turn *turn, Party party);

/* Whether anyone else has taken a turn as that party. */
bool turn_sees(const Turn *turn, Party party);

void turn_end(Turn *turn);
