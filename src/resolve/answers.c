#include "resolve/answers.h"

#include "find/source.h"
#include "module/catalog.h"
#include "space/names.h"

enum miss request_miss(const struct batch *batch, const struct request *request)
{
    const struct location *location = &batch->locations[request->slot];
    const struct module *module = ref_module(request->ref);
    if (location->place.file)
        return MISS_NONE;
    if (request->is_bad)
        return MISS_BAD_INPUT;
    if (!module)
        return request->ref ? request->ref->miss : MISS_NO_MODULE;
    if (location->damaged)
        return MISS_DAMAGED;
    if (!request->slot || module_source_size(module))
        return MISS_NOT_COVERED;
    return module_is_damaged(module) ? MISS_DAMAGED : MISS_NO_DEBUG_INFO;
}

const char *miss_name(enum miss miss)
{
    static const char *const names[MISS_COUNT] = {
        [MISS_BAD_INPUT] = "bad-input",
        [MISS_NO_MODULE] = "no-module",
        [MISS_BUILD_ID_MISMATCH] = "build-id-mismatch",
        [MISS_NO_DEBUG_INFO] = "no-debug-info",
        [MISS_DAMAGED] = "damaged",
        [MISS_NOT_COVERED] = "not-covered",
    };
    return names[miss];
}

const char *request_section(const struct request *request)
{
    const struct placed_section *section =
        request->slot ? layout_find(module_layout(request->ref->module), request->address)
                      : nullptr;
    return section ? section->name : nullptr;
}

struct segment request_segment(const struct request *request)
{
    const GElf_Phdr *segment =
        request->slot ? layout_code_segment(module_layout(request->ref->binary), request->address)
                      : nullptr;
    return segment ? (struct segment){segment->p_vaddr, segment->p_vaddr + segment->p_memsz,
                                      segment->p_offset}
                   : (struct segment){};
}

bool request_relative_address(const struct request *request, uint64_t *offset, const char **base)
{
    *offset = request->address;
    return request->slot && module_relative_address(request->ref->module, offset, base);
}

struct arena *request_arena(const struct request *request, const struct worker *worker)
{
    return module_arena(request->ref->module, worker);
}

bool site_is_in_c_library(const struct batch *batch, const struct site *site)
{
    const struct module_ref *ref = site_request(batch, site)->ref;
    return path_is_c_library(ref && ref->name && site->module.size == 0 ? text_of(ref->name)
                                                                        : site->module);
}

struct text request_source(const struct batch *batch, const struct request *request,
                           const struct source_file *file, const char *path, const char *built_from,
                           struct arena *arena)
{
    /* Where some files are embedded, the others have an empty string. */
    if (file->contents && *file->contents)
        return text_of(file->contents);
    return source_read(&batch->catalog->loader.finder,
                       &(struct source_claim){path, built_from, request->ref->build_id, file->md5},
                       arena);
}
