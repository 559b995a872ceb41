// Calls CheckAccess a thousand times on one connection, and prints each call's seconds.

#include <stdio.h>
#include <time.h>

// From libsystemd, whose headers the image lacks.
int sd_bus_open_system(void **bus);
int sd_bus_call_method(void *bus, const char *name, const char *path, const char *interface,
                       const char *member, void *error, void **reply, const char *types, ...);
void *sd_bus_message_unref(void *message);

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(void) {
    const char *name = "org.riskauth.Riskd1";
    void *bus, *reply;
    if (sd_bus_open_system(&bus) < 0)
        return 1;
    for (int call = 0; call < 1000; call++) {
        double start = now();
        if (sd_bus_call_method(bus, name, "/org/riskauth/Riskd1", name, "CheckAccess", NULL, &reply,
                               "ss", "passenger-record", "view") < 0)
            return 1;
        printf("%.9f\n", now() - start);
        sd_bus_message_unref(reply);
    }
    return 0;
}
