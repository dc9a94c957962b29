/* The stream waits for a flag in host memory, as it would for a peer. */
#include "support/gate.h"

#include <unistd.h>

#include "runtime/host.h"
#include "support/test.h"

void gate_create(gate *g, tw_device *device)
{
    const int64_t bytes = sysconf(_SC_PAGESIZE);
    int fd;
    *g = (gate){.device = device};
    assert_ok(tw_stream_create(device, &g->stream));
    assert_ok(tw_host_share(bytes, &fd));
    assert_ok(device->ops->map(device, TW_MEMORY_HOST, fd, bytes, &g->flag));
    close(fd);
}

void gate_shut(gate *g)
{
    g->wait = (tw_flag_op){.flag = (uint32_t *)g->flag.address, .value = 1, .wait = true};
    assert_ok(g->device->ops->stream_flags(g->device, &g->wait, 1, g->stream));
}

void gate_open(const gate *g)
{
    tw_flag_write((uint32_t *)g->flag.host, 1);
}

void gate_destroy(gate *g)
{
    tw_stream_destroy(g->device, g->stream);
    g->device->ops->unmap(g->device, &g->flag);
}
