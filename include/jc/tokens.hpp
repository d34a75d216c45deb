// What stands for something that is under way in a world: connections, jobs and tickets.

#ifndef JC_TOKENS_HPP
#define JC_TOKENS_HPP

#include "value.hpp"

namespace jc {

// One of the host's subscriptions, which ends when this does. It may outlive its world.
class [[nodiscard]] Connection {
public:
    Connection() = default;
    Connection(detail::Core &world, jc_connection connection)
        : core(connection.bits ? world.shared_from_this() : nullptr), id(connection) {}
    Connection(Connection &&) noexcept = default;
    Connection &operator=(Connection other) noexcept {
        std::swap(core, other.core);
        std::swap(id, other.id);
        return *this;
    }
    ~Connection() { disconnect(); }

    // Ends it now, from inside its own callback too.
    void disconnect() {
        auto end = [](jc_world *world, uint64_t bits) { return jc_disconnect(world, {bits}); };
        if (core) std::exchange(core, nullptr)->end({end, id.bits});
    }

    // Lets it last as long as its source does.
    void keep() { core = nullptr; }

    jc_connection raw() const { return id; }

private:
    std::shared_ptr<detail::Core> core;
    jc_connection id{};
};

// A scheduled call or a running action list. It is game state, and goes on when this is gone.
class Job {
public:
    Job() = default;
    Job(detail::Core &world, jc_job job) : core(&world), id(job) {}

    bool is_running() const { return core && core->ask<bool>(jc_is_running, id); }
    // These two give false if it was over.
    bool cancel() const { return core && core->ask<bool>(jc_cancel, id); }
    bool set_paused(bool paused) const { return core && core->ask<bool>(jc_set_paused, id, paused); }

    // Adds an action, or a list of them that run side by side, to the end of the action list.
    template <class T> void enqueue(const T &action) const {
        detail::Packer packer{detail::Core::of(core)};
        packer.core.call(jc_enqueue, id, detail::pack(packer, action));
    }

    jc_job raw() const { return id; }

private:
    detail::Core *core = nullptr;
    jc_job id{};
};

// A word's promise to finish later. A word that has one as a parameter makes its script wait.
class Ticket {
public:
    Ticket() = default;
    Ticket(detail::Core &world, jc_ticket ticket) : core(&world), id(ticket) {}

    // Lets the script go on, now.
    template <class T = std::nullptr_t> void finish(const T &value = nullptr) const {
        detail::Packer packer{detail::Core::of(core)};
        packer.core.call(jc_finish_ticket, id, detail::pack(packer, value));
    }

    // Ends the script with an error.
    void fail(const Text &message) const { detail::Core::of(core).call(jc_fail_ticket, id, message); }

    // False once no script waits on it.
    bool is_wanted() const { return core && core->ask<bool>(jc_is_ticket_wanted, id); }

    jc_ticket raw() const { return id; }

private:
    detail::Core *core = nullptr;
    jc_ticket id{};
};

// The ticket of a word that leaves a value: the one that it is finished with.
struct ValueTicket : Ticket {
    using Ticket::Ticket;
};

} // namespace jc

#endif
