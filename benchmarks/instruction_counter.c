/* A plugin for qemu 7.2's user mode. Whenever the program makes a system call whose first argument is MARK, it prints
 * the number of instructions run so far. Debian ships no header for the interface, hence the declarations. */
#include <inttypes.h>
#include <stdio.h>

typedef uint64_t plugin_id;
typedef struct translated_block block;
enum { INLINE_ADD = 0 };

size_t qemu_plugin_tb_n_insns(const block *);
void qemu_plugin_register_vcpu_tb_exec_inline(block *, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, block *));
void qemu_plugin_register_vcpu_syscall_cb(plugin_id, void (*)(plugin_id, unsigned, int64_t, uint64_t));

int qemu_plugin_version = 1;
static uint64_t instructions;

static void count_block(plugin_id id, block *translated) {
    qemu_plugin_register_vcpu_tb_exec_inline(translated, INLINE_ADD, &instructions, qemu_plugin_tb_n_insns(translated));
}

static void report_at_mark(plugin_id id, unsigned core, int64_t call, uint64_t first_argument) {
    if (first_argument == MARK) fprintf(stderr, "instructions %" PRIu64 "\n", instructions);
}

int qemu_plugin_install(plugin_id id) {
    qemu_plugin_register_vcpu_tb_trans_cb(id, count_block);
    qemu_plugin_register_vcpu_syscall_cb(id, report_at_mark);
    return 0;
}
