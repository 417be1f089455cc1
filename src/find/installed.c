#include "find/installed.h"

#include "base/file.h"
#include "find/sysroot.h"

#include <glob.h>

static bool has_file(const struct path_list *files, const struct file_stamp *stamp)
{
    struct file_stamp other;
    for (const char *path = nullptr; (path = path_list_next(files, path));)
        if (file_stamp_at(path, &other) && stamps_share_inode(stamp, &other))
            return true;
    return false;
}

static bool add_if_new(const struct finder *finder, const char *path, struct path_list *files)
{
    AUTO_FREE char *real = sysroot_resolve(finder, path);
    struct file_stamp stamp;
    const bool is_new = file_stamp_at(real, &stamp) == FILE_REGULAR && !has_file(files, &stamp);
    if (is_new)
        path_list_add(files, real);
    return is_new;
}

size_t installed_list_files(const struct finder *finder, struct text name, struct path_list *files)
{
    const char *root = finder->sysroot ?: "";
    AUTO_FREE char *pattern = string_format("%s/{usr/,}{lib/*-linux-*,lib64,lib,bin,sbin}/%.*s",
                                            root, TEXT_ARGUMENTS(name));
    glob_t found = {};
    if (!strpbrk(text_basename(text_of(pattern)).data, "*?[{\\"))
        glob(pattern, GLOB_BRACE, nullptr, &found);
    size_t count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += add_if_new(finder, found.gl_pathv[i] + strlen(root), files);
    globfree(&found);
    return count;
}

void installed_list_kernel(const struct finder *finder, struct text release,
                           struct path_list *files)
{
    static const char *const places[][2] = {
        {"/usr/lib/debug/boot/vmlinux-", ""},
        {"/usr/lib/debug/lib/modules/", "/vmlinux"},
        {"/boot/vmlinux-", ""},
        {"/lib/modules/", "/build/vmlinux"},
        {"/lib/modules/", "/vmlinux"},
    };
    for (size_t i = 0; release.size && i < countof(places); i++) {
        AUTO_FREE char *path =
            string_format("%s%.*s%s", places[i][0], TEXT_ARGUMENTS(release), places[i][1]);
        if (add_if_new(finder, path, files))
            return;
    }
    add_if_new(finder, "vmlinux", files);
}
