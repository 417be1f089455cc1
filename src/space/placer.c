#include "space/placer.h"

void placer_init(struct placer *placer, struct catalog *catalog, enum artifact preferred)
{
    *placer = (struct placer){.messages = catalog->loader.finder.messages,
                              .worker = catalog->loader.worker,
                              .chain_number = 1};
    chooser_init(&placer->chooser, catalog, preferred);
    processes_init(&placer->processes);
}
