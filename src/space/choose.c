#include "space/choose.h"

#include "base/buffer.h"
#include "base/build_id.h"
#include "find/advice.h"
#include "space/candidates.h"

#include <errno.h>

static void say_what_to_supply(const struct choosing *choosing, const char *path)
{
    struct messages *messages = choosing->finder->messages;
    const struct module_claim *claim = choosing->claim;
    const struct findings *findings = &choosing->choice->findings;
    const struct module_facts *refused =
        findings->refused ? module_facts(findings->refused) : nullptr;
    const struct advice advice =
        advise(choosing->finder,
               (claim->producer != BY_USER ? SUPPLY_FILE : 0) | SUPPLY_SYMBOLS |
                   (claim->kind != MODULE_UNNAMED && claim->name.size + claim->release.size
                        ? SUPPLY_SYSROOT
                        : 0) |
                   (choosing->id.size ? SUPPLY_SERVER : 0));
    if (refused)
        message_warning(
            messages, "%s: refused, since its build ID is %s, not %.*s; %s", refused->path,
            refused->build_id.size ? build_id_to_hex(refused->build_id).digits : "absent",
            TEXT_ARGUMENTS(claim->build_id), advice.text);
    else if (findings->has_met_file)
        return;
    else if (claim->kind == MODULE_KERNEL)
        message_warning(messages, "cannot find vmlinux; %s", advice.text);
    else if (claim->kind == MODULE_KERNEL_MODULE)
        message_warning(messages, "cannot find the kernel module %.*s; %s",
                        TEXT_ARGUMENTS(claim->name), advice.text);
    else if (claim->build_id.size)
        message_warning(messages, "%s%sno file has the build ID %.*s; %s", path ?: "",
                        path ? ": " : "", TEXT_ARGUMENTS(claim->build_id), advice.text);
    else if (claim->kind == MODULE_UNNAMED)
        message_warning(messages, "some frames name no module; name it with -e");
    else
        message_warning(messages, "%s: %s; %s", path ?: "",
                        claim->kind == MODULE_FILE ? strerror(ENOENT) : "deleted while it ran",
                        advice.text);
}

/* The ref that comes after the last candidate. */
static const struct module_ref *give_up(const struct choosing *choosing)
{
    const struct findings *findings = &choosing->choice->findings;
    struct arena *arena = &choosing->chooser->arena;
    const char *path = claimed_path(choosing);
    if (findings->likely_count == 0)
        say_what_to_supply(choosing, path);
    return ARENA_NEW(arena, struct module_ref, path, arena_text(arena, choosing->id),
                     .miss = findings->likely_count || findings->refused ? MISS_BUILD_ID_MISMATCH
                                                                         : MISS_NO_MODULE);
}

static struct choice *choice_for(struct chooser *chooser, const struct module_claim *claim)
{
    struct arena *scratch = &chooser->catalog->loader.worker->scratch;
    ARENA_SCOPE(scratch);
    const uint32_t head[] = {claim->producer << 8 | claim->kind, (uint32_t)claim->name.size,
                             (uint32_t)claim->build_id.size};
    const struct text parts[] = {TEXT_OF_OBJECT(head), claim->name, claim->build_id,
                                 claim->release};
    struct buffer key = {.arena = scratch};
    VECTOR_RESERVE(scratch, &key, parts[0].size + parts[1].size + parts[2].size + parts[3].size);
    for (size_t i = 0; i < countof(parts); i++)
        buffer_add(&key, parts[i]);
    return cache_get(&chooser->choices, buffer_text(&key));
}

const struct module_ref *choose(struct chooser *chooser, const struct module_claim *claim,
                                size_t rank)
{
    static const struct module_ref nothing = {.miss = MISS_NO_MODULE};
    if (claim->kind == MODULE_FILELESS)
        return &nothing;
    struct choice *choice = choice_for(chooser, claim);
    struct findings *findings = &choice->findings;
    if (findings->epoch != chooser->epoch)
        *findings = (struct findings){.epoch = chooser->epoch};

    while (rank >= findings->candidates.count && !findings->miss) {
        struct build_id id;
        build_id_from_hex(&id, claim->build_id);
        const struct choosing choosing = {chooser, &chooser->catalog->loader.finder, claim, choice,
                                          build_id_bytes(&id)};
        if (!candidates_seek(&choosing))
            findings->miss = give_up(&choosing);
    }
    return rank < findings->candidates.count ? findings->candidates.items[rank] : findings->miss;
}
