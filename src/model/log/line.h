/* A log's lines, without what terminals, browsers and mail add to them. */
#pragma once

#include "model/machine.h"

/* Enough for a row of the largest matrix. The rest of a longer line is dropped. */
#define LINE_BYTES_MAX (16 * DEVICES_MAX)

typedef struct Line {
    const char *rest; /* of the log */
    int number;
    bool unfinished;           /* the log ends in it */
    char text[LINE_BYTES_MAX]; /* its words, with one space between them */
    char spelt[LINE_BYTES_MAX];
    const char *words[LINE_BYTES_MAX / 2]; /* each on its own, in `spelt` */
    int word_count;
} Line;

/* Moves to the next line that has a word. False at the end. */
bool line_next(Line *line);

/* What follows the phrase, in any letter case; nullptr if the line lacks it. */
const char *line_after(const Line *line, const char *phrase);

/* The position of a word, in any letter case, or UNKNOWN. */
int line_find_word(const Line *line, const char *word);

/* A whole word that is digits, with a decimal point or without; otherwise NAN. */
double word_number(const char *word);

/* The digits that begin the text, if they could be a device's index; otherwise UNKNOWN. */
int word_index(const char *text);

/* The bytes of "64 MB" at this position, whose units are binary; 0 if the words are not a size. */
uint64_t line_size(const Line *line, int position);
