/* kfd-sim: runs a command on a simulated machine with AMD GPUs. See docs/simulator.md. */
#include "launcher/capture.h"
#include "launcher/catalogue.h"
#include "launcher/command.h"
#include "launcher/documents.h"
#include "launcher/faults.h"
#include "launcher/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXIT_USAGE 2
#define NOISE_PERCENT_MAX 50

typedef struct Options {
    const char *faults[FAULTS_MAX];
    int fault_count;
    const char *ledger;
    bool describe;
    bool help;
    const char *machine;
    char **command;
} Options;

static void print_help()
{
    puts("Usage: kfd-sim [OPTION]... MACHINE COMMAND...\n"
         "       kfd-sim [--fault FAULT]... --describe MACHINE\n"
         "Runs COMMAND over a simulated AMD GPU driver. Its rates come from a model.\n\n"
         "MACHINE is a folder that stands for /, or one of:\n  " MACHINE_NAMES "\n\n"
         "  --fault FAULT          breaks the machine; may be repeated\n"
         "  --ledger FILE          writes what the driver saw, as JSON\n"
         "  --noise PERCENT        varies each transfer's time, and makes a few much slower\n"
         "  --seed N               chooses the noise\n"
         "  --gpu-name TEXT        renames the GPUs\n"
         "  --describe             prints the devices and the model's rates, as JSON\n\n"
         "Faults, where S and D are device indices, CPU nodes first:");
    faults_print_help(stdout);
}

static bool parse_number(const char *name, double most, double *number, Error *error)
{
    char *end;
    *number = strtod(optarg, &end);
    return (end != optarg && !*end && *number >= 0 && *number <= most) ||
           error_set(error, "--%s takes a number from 0 to %.0f, not '%s'", name, most, optarg);
}

static bool take_option(int letter, const char *word, Options *options, World *world, Error *error)
{
    double number;
    switch (letter) {
    case 'f':
        if (options->fault_count == FAULTS_MAX)
            return error_set(error, "more than %d faults", FAULTS_MAX);
        options->faults[options->fault_count++] = optarg;
        return true;
    case 'l':
        options->ledger = optarg;
        return true;
    case 'n':
        if (!parse_number("noise", NOISE_PERCENT_MAX, &number, error))
            return false;
        world->noise = number / 100;
        return true;
    case 's':
        if (!parse_number("seed", UINT32_MAX, &number, error))
            return false;
        world->seed = (uint64_t)number;
        return true;
    case 'g':
        TEXT_SET(world->gpu_name, optarg);
        return true;
    case 'd':
        options->describe = true;
        return true;
    case 'h':
        options->help = true;
        return true;
    default:
        return error_set(error, letter == ':' ? "%s needs a value" : "unknown option %s", word);
    }
}

static bool parse_options(int argc, char **argv, Options *options, World *world, Error *error)
{
    static const struct option table[] = {
        {"fault", required_argument, nullptr, 'f'},    {"ledger", required_argument, nullptr, 'l'},
        {"noise", required_argument, nullptr, 'n'},    {"seed", required_argument, nullptr, 's'},
        {"gpu-name", required_argument, nullptr, 'g'}, {"describe", no_argument, nullptr, 'd'},
        {"help", no_argument, nullptr, 'h'},           {nullptr, 0, nullptr, 0},
    };
    for (int letter, at = optind; (letter = getopt_long(argc, argv, "+:h", table, nullptr)) != -1;
         at = optind)
        if (!take_option(letter, argv[at], options, world, error))
            return false;
    if (options->help)
        return true;
    if (argc - optind < (options->describe ? 1 : 2))
        return error_set(error, "give a machine and a command; see --help");
    options->machine = argv[optind];
    options->command = &argv[optind + 1];
    return true;
}

static bool build_world(World *world, const Options *options, Error *error)
{
    if (!catalogue_machine(&world->machine, options->machine) &&
        !capture_read(&world->machine, options->machine, error))
        return false;
    for (int i = 0; i < options->fault_count; i++)
        if (!faults_add(world, options->faults[i], error))
            return false;
    network_build(&world->network, &world->machine, world->faults, world->fault_count);
    return true;
}

/* Writes the machine's files, and gives the copy of the world that the command will share. */
static World *publish(World *world, const char *root, Error *error)
{
    tree_open(root);
    sysfs_write_host(&world->machine);
    sysfs_write_pci(world);
    sysfs_write_kfd(world);
    if (!tree_close(error))
        return nullptr;

    Folder path;
    TEXT_FORMAT(path.path, "%s/" WORLD_FILE, root);
    int fd = open(path.path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    void *shared = MAP_FAILED;
    if (fd >= 0 && write(fd, world, sizeof *world) == sizeof *world)
        shared = mmap(nullptr, sizeof *world, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (shared == MAP_FAILED)
        error_set(error, "cannot write %s: %s", path.path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return shared == MAP_FAILED ? nullptr : shared;
}

static bool simulate(World *world, char **command, FILE *ledger, int *status, Error *error)
{
    char root[] = "/dev/shm/kfd-sim-XXXXXX";
    command_hold_signals();
    if (!mkdtemp(root))
        return error_set(error, "cannot make a folder in /dev/shm: %s", strerror(errno));
    World *shared = publish(world, root, error);
    bool ran = shared && command_run(command, root, status, error);
    tree_remove(root);
    if (ran && shared->ledger.posed)
        fputs("kfd-sim: this ROCr is too old for the machine's GPUs, so they posed as gfx90a\n", stderr);
    return ran && (!ledger || document_write_ledger(shared, ledger, error));
}

static bool launch(int argc, char **argv, int *status, Error *error)
{
    static World world;
    Options options = {};
    if (!parse_options(argc, argv, &options, &world, error))
        return false;
    if (options.help) {
        print_help();
        return true;
    }
    if (!build_world(&world, &options, error))
        return false;
    if (options.describe)
        return document_write_description(&world, stdout, error);

    FILE *ledger = options.ledger ? fopen(options.ledger, "we") : nullptr;
    if (options.ledger && !ledger)
        return error_set(error, "cannot write %s: %s", options.ledger, strerror(errno));
    bool done = simulate(&world, options.command, ledger, status, error);
    if (ledger)
        fclose(ledger);
    return done;
}

int main(int argc, char **argv)
{
    int status = 0;
    Error error;
    if (launch(argc, argv, &status, &error))
        return command_pass_on(status);
    fprintf(stderr, "kfd-sim: %s\n", error.message);
    return EXIT_USAGE;
}
