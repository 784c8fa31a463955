/* Eight simulated H100s as libnvidia-ml.so.1, for a comparison in which the fake costs nothing.
 *
 * $CARDS names a file with the lines "device CARD SLOT UUID" and "process CARD SLOT PID". Slot 0 is
 * the card, and the others are its MIG devices. Card 0 hangs once the file $HANG exists.
 * A card with no process is idle. On the others, every reading that a real load would move does.
 *
 * Built with -finstrument-functions, it counts its calls and their nanoseconds in the file $USAGE.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

typedef unsigned u32;
typedef unsigned long long u64;
enum { OK = 0, INVALID = 2, UNSUPPORTED = 3, NOT_FOUND = 6, TOO_SMALL = 7, TIMEOUT = 10 };
enum { CARDS = 8, SLOTS = 8, LINKS = 18, SAMPLES = 100, SAMPLE_US = 1000000 / 6 };
#define MIB (1ULL << 20)

typedef struct { u32 card, slot, processes, pids[64]; char uuid[64]; } Device;
typedef struct { u32 pid; u64 memory; u32 instance, compute_instance; } Process;
typedef struct { u32 pid; u64 at; u32 sm, memory, encoder, decoder; } ProcessSample;
typedef struct { u32 id, scope; u64 at, latency; u32 type, code; u64 value; } Field;
typedef struct { u32 id, code; double value; char *names[3]; } GpmMetric;
typedef struct { u32 version, count; Device **older, **newer; GpmMetric metrics[]; } GpmRequest;

static Device devices[CARDS][SLOTS];

#define UNCOUNTED __attribute__((no_instrument_function))
static struct { _Atomic u64 calls, nanoseconds; } *usage;
static _Thread_local u64 entered_at;

UNCOUNTED static u64 now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}
UNCOUNTED static u64 now_us(void) { return now_ns() / 1000; }
UNCOUNTED __attribute__((constructor)) static void map_usage(void) {
    int file = open(getenv("USAGE"), O_RDWR);
    usage = mmap(NULL, sizeof *usage, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
}
UNCOUNTED void __cyg_profile_func_enter(void *f, void *c) { usage->calls++, entered_at = now_ns(); }
UNCOUNTED void __cyg_profile_func_exit(void *f, void *c) { usage->nanoseconds += now_ns() - entered_at; }
UNCOUNTED static void sleep_ms(u32 ms) { usleep(ms * 1000), entered_at = now_ns(); }

UNCOUNTED static int has_mig(Device *d) { return devices[d->card][1].uuid[0] != 0; }
UNCOUNTED static int busy(Device *d) { return d->processes || has_mig(d); }
UNCOUNTED static u32 noise(u32 range) { return (now_ns() * 0x9E3779B97F4A7C15ULL >> 33) % range; }
UNCOUNTED static u32 load(Device *d) { return busy(d) ? 80 + noise(17) : 0; }
UNCOUNTED static u32 celsius(Device *d) { return 30 + load(d) / 2 + noise(3); }
UNCOUNTED static u32 milliwatts(Device *d) { return 70000 + 6000 * load(d) + noise(2000); }
UNCOUNTED static u64 process_bytes(void) { return (1024 + noise(128)) * MIB; }
UNCOUNTED static void hang_if_asked(Device *d) {
    while (d->card == 0 && access(getenv("HANG"), F_OK) == 0) pause();
}

#define GIVES(name, value) int name(Device *d, u32 *out) { *out = (value); return OK; }
#define GIVES_NOTHING(name) int name() { return OK; }
#define LACKS(name) int name() { return UNSUPPORTED; }
#define NONE_RUN(name) int name(Device *d, u32 *count, void *out) { *count = 0; return OK; }

int nvmlInitWithFlags(u32 flags) {
    FILE *table = fopen(getenv("CARDS"), "r");
    char kind[16], value[64];
    memset(devices, 0, sizeof devices);
    for (u32 card, slot; fscanf(table, "%15s %u %u %63s", kind, &card, &slot, value) == 4;) {
        Device *d = &devices[card][slot];
        d->card = card, d->slot = slot;
        if (kind[0] == 'd') strcpy(d->uuid, value);
        else d->pids[d->processes++] = atoi(value);
    }
    return fclose(table);
}
const char *nvmlErrorString(int code) { return "simulated"; }
int nvmlSystemGetDriverVersion(char *out, u32 size) { strcpy(out, "590.48.01"); return OK; }
int nvmlSystemGetCudaDriverVersion(int *out) { *out = 13010; return OK; }
int nvmlDeviceGetCount_v2(u32 *out) { *out = CARDS; return OK; }
int nvmlDeviceGetHandleByIndex_v2(u32 card, Device **out) { *out = devices[card]; return OK; }
int nvmlDeviceGetMigDeviceHandleByIndex(Device *d, u32 n, Device **out) {
    *out = d + n + 1;
    return (*out)->uuid[0] ? OK : NOT_FOUND;
}
int nvmlDeviceGetUUID(Device *d, char *out, u32 size) { strcpy(out, d->uuid); return OK; }
int nvmlDeviceGetName(Device *d, char *out, u32 size) {
    strcpy(out, d->slot ? "NVIDIA H100 80GB HBM3 MIG 1g.10gb" : "NVIDIA H100 80GB HBM3");
    return OK;
}
int nvmlDeviceGetPciInfo_v3(Device *d, char *out) {
    sprintf(out + 36, "00000000:%02X:00.0", 16 + d->card);
    return OK;
}
int nvmlDeviceGetMigMode(Device *d, u32 *now, u32 *next) { *now = *next = has_mig(d); return OK; }
int nvmlDeviceGetAttributes_v2(Device *d, u32 *out) { out[6] = out[7] = 1; return OK; }

GIVES(nvmlDeviceGetIndex, d->card)
GIVES(nvmlDeviceGetMinorNumber, d->card)
GIVES(nvmlDeviceIsMigDeviceHandle, d->slot > 0)
GIVES(nvmlDeviceGetMaxMigDeviceCount, SLOTS - 1)
GIVES(nvmlDeviceGetGpuInstanceId, d->slot)
GIVES(nvmlDeviceGetComputeInstanceId, 0)
GIVES(nvmlDeviceGetVirtualizationMode, 0)
GIVES(nvmlDeviceGetPerformanceState, 0)
GIVES(nvmlDeviceGetEnforcedPowerLimit, 700000)
GIVES(nvmlDeviceGetPowerManagementLimit, 700000)
GIVES(nvmlDeviceGetCurrPcieLinkGeneration, 5)
GIVES(nvmlDeviceGetMaxPcieLinkGeneration, 5)
GIVES(nvmlDeviceGetCurrPcieLinkWidth, 16)
GIVES(nvmlDeviceGetMaxPcieLinkWidth, 16)
GIVES(nvmlDeviceGetEncoderUtilization, load(d) / 4)
GIVES(nvmlDeviceGetDecoderUtilization, load(d) / 3)
GIVES(nvmlDeviceGetPowerUsage, milliwatts(d))
/* Zero is the healthy answer, and the caller's memory is zeroed. */
GIVES_NOTHING(nvmlDeviceGetRemappedRows)
GIVES_NOTHING(nvmlDeviceGetSramEccErrorStatus)
GIVES_NOTHING(nvmlDeviceRegisterEvents)
GIVES_NOTHING(nvmlEventSetCreate)
GIVES_NOTHING(nvmlEventSetFree)
GIVES_NOTHING(nvmlSystemRegisterEvents)
GIVES_NOTHING(nvmlSystemEventSetFree)
GIVES_NOTHING(nvmlShutdown)
LACKS(nvmlDeviceGetFanSpeed)
LACKS(nvmlDeviceGetGpuInstanceById)
LACKS(nvmlDeviceGetConfComputeMemSizeInfo)
LACKS(nvmlDeviceGetRunningProcessDetailList)
NONE_RUN(nvmlDeviceGetGraphicsRunningProcesses_v3)
NONE_RUN(nvmlDeviceGetMPSComputeRunningProcesses_v3)

int nvmlEventSetWait_v2(void *set, void *out, u32 ms) { sleep_ms(ms); return TIMEOUT; }
int nvmlSystemEventSetCreate(void **request) { request[1] = devices; return OK; }
int nvmlSystemEventSetWait(u32 *request) { sleep_ms(request[1]); return TIMEOUT; }
int nvmlDeviceGetTotalEnergyConsumption(Device *d, u64 *out) { *out = now_us() / 2; return OK; }
int nvmlDeviceGetCurrentClocksEventReasons(Device *d, u64 *out) {
    *out = busy(d) ? 4 * noise(2) : 1; /* at its power cap now and then, or idle */
    return OK;
}
int nvmlDeviceGetClockInfo(Device *d, u32 which, u32 *out) {
    *out = busy(d) ? 1980 - 15 * noise(20) : 345;
    return OK;
}
int nvmlDeviceGetMaxClockInfo(Device *d, u32 which, u32 *out) { *out = 1980; return OK; }
int nvmlDeviceGetPcieThroughput(Device *d, u32 which, u32 *out) { *out = 99 * load(d); return OK; }
int nvmlDeviceGetTemperatureThreshold(Device *d, u32 which, u32 *out) { *out = 92; return OK; }
int nvmlDeviceGetTemperature(Device *d, u32 which, u32 *out) { *out = celsius(d); return OK; }
int nvmlDeviceGetTemperatureV(Device *d, u32 *out) { out[2] = celsius(d); return OK; }
int nvmlDeviceGetMarginTemperature(Device *d, u32 *out) { out[1] = 87 - celsius(d); return OK; }
int nvmlDeviceGetGpuFabricInfoV(Device *d, u32 *out) { out[7] = 3; return OK; }
int nvmlDeviceGetNvLinkState(Device *d, u32 link, u32 *out) { *out = 1; return OK; }
int nvmlDeviceGetUtilizationRates(Device *d, u32 *out) {
    out[0] = load(d), out[1] = load(d) / 2;
    return has_mig(d) ? UNSUPPORTED : OK;
}
int nvmlDeviceGetBAR1MemoryInfo(Device *d, u64 *out) {
    out[0] = 131072 * MIB, out[2] = (1 + load(d)) * MIB;
    return OK;
}
int nvmlDeviceGetMemoryInfo_v2(Device *d, u64 *out) {
    out[1] = (d->slot ? 9984 : 81559) * MIB, out[4] = d->processes * process_bytes();
    out[3] = out[1] - out[4];
    return OK;
}

int nvmlDeviceGetFieldValues(Device *d, u32 count, Field *fields) {
    u64 now = now_us();
    hang_if_asked(d);
    for (Field *f = fields; f < fields + count; f++) {
        f->type = 3, f->at = now, f->value = 0;
        f->code = (f->id >= 29 && f->id <= 31) || f->id == 77 || f->id == 79 ? UNSUPPORTED : OK;
        if (f->id == 82) f->value = celsius(d) + 5;
        if (f->id == 83) f->value = now / 2;
        if (f->id == 90) f->value = 26562;
        if (f->id == 91) f->value = LINKS;
        if (f->id == 74 || f->id == 138 || f->id == 139) f->value = busy(d) ? now % (1ULL << 40) : 0;
        if (f->id == 165) f->value = 1;
        if (f->id == 185) f->value = milliwatts(d);
        if (f->id == 190 || f->id == 192) f->value = 700000;
    }
    return OK;
}

int nvmlDeviceGetSamples(Device *d, u32 kind, u64 since, u32 *type, u32 *count, u64 *out) {
    u64 now = now_us(), newer = (now - since) / SAMPLE_US + 1;
    if (has_mig(d)) return UNSUPPORTED;
    *type = 1, *count = out && newer < SAMPLES ? newer : SAMPLES;
    for (u32 n = 0; out && n < *count; n++) out[2 * n] = now - n * SAMPLE_US, out[2 * n + 1] = load(d);
    return OK;
}

int nvmlDeviceGetComputeRunningProcesses_v3(Device *d, u32 *count, Process *out) {
    u32 room = out ? *count : 0, instance = d->slot ? d->slot : UINT32_MAX;
    *count = d->processes;
    if (room < d->processes) return TOO_SMALL;
    for (u32 n = 0; n < d->processes; n++)
        out[n] = (Process){d->pids[n], process_bytes(), instance, d->slot ? 0 : UINT32_MAX};
    return OK;
}

int nvmlDeviceGetProcessUtilization(Device *d, ProcessSample *out, u32 *count, u64 since) {
    if (has_mig(d)) return UNSUPPORTED;
    if (out && !d->processes) return NOT_FOUND;
    *count = out ? d->processes : 72;
    for (u32 n = 0; out && n < d->processes; n++)
        out[n] = (ProcessSample){d->pids[n], now_us(), load(d) / d->processes, noise(9)};
    return out ? OK : TOO_SMALL;
}

int nvmlGpmQueryDeviceSupport(Device *d, u32 *out) { out[1] = 1; return OK; }
int nvmlGpmSampleAlloc(void **out) { *out = malloc(sizeof(Device *)); return OK; }
int nvmlGpmSampleFree(void *sample) { free(sample); return OK; }
int nvmlGpmSampleGet(Device *d, Device **sample) { *sample = d; return OK; }
int nvmlGpmMigSampleGet(Device *d, u32 instance, Device **sample) { *sample = d; return OK; }
int nvmlGpmMetricsGet(GpmRequest *request) {
    for (u32 n = 0; n < request->count; n++) {
        request->metrics[n].code = OK;
        request->metrics[n].value = load(*request->newer) * (0.7 + noise(1000000) / 1e7);
    }
    return OK;
}
