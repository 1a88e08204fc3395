#include "cli/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define DEFAULT_COLUMNS 80

/* Asks without adopting the user's locale, whose decimal commas would break the reports. */
static bool locale_is_utf8()
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    bool utf8 = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    freelocale(locale);
    return utf8;
}

bool terminal_is_capable(int descriptor)
{
    const char *type = getenv("TERM");
    return isatty(descriptor) && !(type && strcmp(type, "dumb") == 0);
}

ViewOptions terminal_view(int descriptor)
{
    if (!isatty(descriptor))
        return (ViewOptions){};
    const char *no_colour = getenv("NO_COLOR");
    struct winsize size = {};
    ioctl(descriptor, TIOCGWINSZ, &size);
    return (ViewOptions){
        .terminal = true,
        .colour = terminal_is_capable(descriptor) && !(no_colour && no_colour[0]),
        .unicode = locale_is_utf8(),
        .columns = size.ws_col ? size.ws_col : DEFAULT_COLUMNS,
    };
}
