#include "index/file.h"

#include "base/memory.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

bool index_peek_build_id(int descriptor, struct build_id *id)
{
    char head[INDEX_BUILD_ID_AT + INDEX_BUILD_ID_ROOM] = {};
    const bool is_index = pread(descriptor, head, sizeof head, 0) > 0 &&
                          text_starts_with(TEXT_OF_OBJECT(head), INDEX_MAGIC);
    id->size = MIN((uint8_t)head[INDEX_BUILD_ID_AT], sizeof id->bytes);
    memcpy(id->bytes, head + INDEX_BUILD_ID_AT + 1, id->size);
    return is_index;
}

bool index_is_in(int descriptor)
{
    return index_peek_build_id(descriptor, &(struct build_id){});
}

const char *index_or_image_map(struct image *image, int descriptor, const struct origin *origin)
{
    if (!index_is_in(descriptor))
        return image_map(image, descriptor, origin);
    *image = (struct image){};
    const size_t size = (size_t)MAX(lseek(descriptor, 0, SEEK_END), 0);
    char *bytes = size >= INDEX_MAGIC.size
                      ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    if (bytes == MAP_FAILED)
        return "cannot be mapped into memory";

    struct container *container = memory_allocate(sizeof *container);
    const struct wrapper wrapper = {{bytes, size}, container};
    const char *problem = container_open(container, wrapper.mapping);
    if (!problem && image_wrap(image, wrapper, container->skeleton, origin)) {
        container->path = image->path;
        return nullptr;
    }
    munmap(bytes, size);
    free(container);
    return problem ?: "damaged index";
}

bool index_is_at(const char *path, struct build_id *id)
{
    const int descriptor = file_open(path, &(struct file_stamp){}, &(const char *){});
    const bool is_index = descriptor >= 0 && index_peek_build_id(descriptor, id);
    if (descriptor >= 0)
        close(descriptor);
    return is_index;
}

const char *index_open(struct image *image, const char *path)
{
    *image = (struct image){};
    struct origin origin = {path, {}};
    const char *problem = "not an index";
    const int descriptor = file_open(path, &origin.stamp, &problem);
    if (descriptor < 0)
        return problem;
    if (index_is_in(descriptor))
        problem = index_or_image_map(image, descriptor, &origin);
    close(descriptor);
    return problem;
}
