#include "emu/compiler.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int file_in_memory(const void *data, size_t size)
{
    const int fd = memfd_create("emu", MFD_CLOEXEC);
    if (fd >= 0 && pwrite(fd, data, size, 0) != (ssize_t)size) {
        close(fd);
        return -1;
    }
    return fd;
}

typedef struct {
    char text[48];
} fd_path;

static fd_path path_of(int fd)
{
    fd_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/fd/%d", getpid(), fd);
    return path;
}

static bool run_compiler(int source, int object)
{
    fd_path input = path_of(source), output = path_of(object);
    char *const argv[] = {EMU_COMPILER, "-std=c11", "-O0",       "-pipe",     "-shared",   "-fPIC",
                          "-nostdlib",  "-I",       EMU_INCLUDE, "-I",        EMU_SOURCES, "-x",
                          "c",          input.text, "-o",        output.text, NULL};
    pid_t compiler;
    int status;
    return posix_spawnp(&compiler, argv[0], NULL, NULL, argv, environ) == 0 &&
           waitpid(compiler, &status, 0) == compiler && status == 0;
}

tw_status emu_compile(tw_device *device, const char *source, void **binary, size_t *size)
{
    (void)device;
    const int input = file_in_memory(source, strlen(source)), output = file_in_memory("", 0);
    const off_t bytes = run_compiler(input, output) ? lseek(output, 0, SEEK_END) : 0;
    void *data = bytes > 0 ? malloc((size_t)bytes) : NULL;
    const bool compiled = data && pread(output, data, (size_t)bytes, 0) == bytes;
    close(input);
    close(output);
    if (!compiled) {
        free(data);
        return tw_fail(TW_ERR_DEVICE, "emu could not compile:\n%s", source);
    }
    *binary = data;
    *size = (size_t)bytes;
    return TW_OK;
}

/* The descriptor stays open, as the loader would take a second library at its path for this one. */
tw_status emu_load(tw_device *device, const void *binary, size_t size, const char *entry,
                   void **result)
{
    emu_module *module = calloc(1, sizeof *module);
    if (!module)
        return tw_fail_memory();
    module->fd = file_in_memory(binary, size);
    module->library = dlopen(path_of(module->fd).text, RTLD_NOW);
    if (module->library && (*(void **)&module->kernel = dlsym(module->library, entry))) {
        *result = module;
        return TW_OK;
    }
    tw_set_error("emu could not load %s: %s", entry, dlerror());
    emu_unload(device, module);
    return TW_ERR_DEVICE;
}

void emu_unload(tw_device *device, void *handle)
{
    (void)device;
    emu_module *module = handle;
    if (module->library)
        dlclose(module->library);
    close(module->fd);
    free(module);
}
