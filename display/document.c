#include "display/document.h"

#include "base/text.h"
#include "display/escape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A document may hold very many cells, so each keeps only the room that it needs. */
static char *keep(const char *text)
{
    char *safe = escape_controls(text);
    char *kept = text_copy(safe);
    free(safe);
    return kept;
}

[[gnu::format(printf, 1, 0)]]
static char *keep_formatted(const char *format, va_list arguments)
{
    char text[CELL_TEXT_MAX];
    text_vformat(text, sizeof text, format, arguments);
    return keep(text);
}

[[gnu::format(printf, 3, 0)]]
static Cell *add_cell(Block *block, Style style, const char *format, va_list arguments)
{
    Cell *cell = APPEND(block->cells, block->cell_count);
    *cell = (Cell){.text = keep_formatted(format, arguments), .number = NAN, .style = style};
    return cell;
}

Block *document_add(Document *document, BlockKind kind, const char *title)
{
    Block *block = allocate(1, sizeof *block);
    *block = (Block){.kind = kind, .title = keep(title ? title : ""), .column_count = 1};
    document->blocks = grow(document->blocks, (size_t)document->block_count, sizeof(Block *));
    document->blocks[document->block_count++] = block;
    return block;
}

void document_heading(Document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *title = keep_formatted(format, arguments);
    va_end(arguments);
    document_add(document, BLOCK_HEADING, title);
    free(title);
}

Block *document_paragraph(Document *document, Style style, const char *format, ...)
{
    Block *block = document_add(document, BLOCK_PARAGRAPH, nullptr);
    va_list arguments;
    va_start(arguments, format);
    add_cell(block, style, format, arguments);
    va_end(arguments);
    return block;
}

Block *document_table(Document *document, const char *title, Names headers)
{
    Block *block = document_add(document, BLOCK_TABLE, title);
    for (; *headers; headers++)
        block_add(block, STYLE_STRONG, "%s", *headers);
    block->column_count = block->cell_count;
    return block;
}

Block *document_matrix(Document *document, const char *title, const char *corner, int column_count)
{
    Block *block = document_add(document, BLOCK_MATRIX, title);
    block->column_count = column_count + 1;
    block_add(block, STYLE_STRONG, "%s", corner);
    return block;
}

void document_free(Document *document)
{
    for (int i = 0; i < document->block_count; i++) {
        Block *block = document->blocks[i];
        for (int k = 0; k < block->cell_count; k++)
            free(block->cells[k].text);
        free(block->cells);
        free(block->title);
        free(block);
    }
    free(document->blocks);
    *document = (Document){};
}

Cell *block_add(Block *block, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Cell *cell = add_cell(block, style, format, arguments);
    va_end(arguments);
    return cell;
}

Cell *block_add_number(Block *block, double number, int decimals)
{
    if (!isfinite(number))
        return block_add(block, STYLE_FAINT, "N/A");
    Cell *cell = block_add(block, STYLE_PLAIN, "%.*f", decimals, number);
    cell->number = number;
    return cell;
}

Cell *block_add_count(Block *block, int count)
{
    return block_add_number(block, count == UNKNOWN ? NAN : (double)count, 0);
}

Cell *block_add_bytes(Block *block, int64_t bytes)
{
    return block_add_words(block, bytes == UNKNOWN ? "" : text_bytes((uint64_t)bytes).text);
}

Cell *block_add_words(Block *block, const char *text)
{
    return text[0] ? block_add(block, STYLE_PLAIN, "%s", text) : block_add_number(block, NAN, 0);
}

int block_row_count(const Block *block)
{
    return block->cell_count / block->column_count;
}

const Cell *block_cell(const Block *block, int row, int column)
{
    return &block->cells[row * block->column_count + column];
}

double block_column_max(const Block *block, int column)
{
    double largest = NAN;
    for (int row = 1; row < block_row_count(block); row++)
        largest = fmax(largest, block_cell(block, row, column)->number);
    return largest;
}
