#include "module/open.h"

#include "elf/unpack.h"
#include "index/file.h"
#include "module/module_set.h"

#include <unistd.h>

/* Puts UNPACKED, unless it is -1, in the place of DESCRIPTOR. */
static int prefer(int unpacked, int descriptor)
{
    if (unpacked >= 0)
        close(descriptor);
    return unpacked < 0 ? descriptor : unpacked;
}

/* Relocatable files, archives, and files compressed as a whole. Takes DESCRIPTOR over. */
static struct opened open_as_set(struct loader *loader, int descriptor, const struct origin *origin)
{
    struct opened opened = {};
    struct module_set *set =
        module_set_of_file(&loader->finder, descriptor, origin, &opened.problem);
    if (set && set->count > 1) {
        opened.archive = set;
    } else if (set && !(opened.module = module_of_member(loader, &set->members[0], true))) {
        module_set_close(set);
        opened.problem = "cannot be relocated";
    }
    return opened;
}

struct opened open_found(struct loader *loader, struct found *found)
{
    struct image *image = &found->image;
    uint64_t start = 0, end = 0;
    image_extent(image, &start, &end);
    const uint16_t type = image->header.e_type;
    if (image_index(image) || (type != ET_CORE && type != ET_REL && start < end)) {
        close(found->descriptor);
        return (struct opened){.module = module_of_image(loader, image)};
    }

    struct opened opened = {.problem = type == ET_CORE             ? "is a core dump; use --core"
                                       : image_is_truncated(image) ? "truncated file"
                                                                   : nullptr};
    if (opened.problem)
        close(found->descriptor);
    else
        opened = open_as_set(loader, prefer(unpack_sections(image), found->descriptor),
                             &(struct origin){image->path, watch_stamp(image->watch)});
    image_close(image);
    return opened;
}

struct opened open_path(struct loader *loader, const char *path)
{
    struct origin origin = {path, {}};
    const char *problem = nullptr;
    const int descriptor = file_open(path, &origin.stamp, &problem);
    if (descriptor < 0)
        return (struct opened){.problem = problem};
    loader->finder.files_opened++;
    const int unpacked = unpack_file(descriptor, &problem);
    if (problem) {
        close(descriptor);
        return (struct opened){.problem = problem};
    }
    struct found found = {.descriptor = prefer(unpacked, descriptor)};
    problem = index_or_image_map(&found.image, found.descriptor, &origin);
    if (problem && !index_is_in(found.descriptor))
        return open_as_set(loader, found.descriptor, &origin);
    if (problem) {
        close(found.descriptor);
        return (struct opened){.problem = problem};
    }
    found.image.is_unpacked = unpacked >= 0;
    return open_found(loader, &found);
}
