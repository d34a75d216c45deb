// Errors, and how they travel with and without exceptions.

#ifndef JC_ERROR_HPP
#define JC_ERROR_HPP

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "../jc.h"

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define JC_HAS_EXCEPTIONS 1
#else
#define JC_HAS_EXCEPTIONS 0
#endif

namespace jc {

// The `JC_ERROR_` statuses. Later versions may add more.
enum class ErrorKind : jc_status {
    not_found = JC_ERROR_NOT_FOUND,
    wrong_kind = JC_ERROR_WRONG_KIND,
    stale = JC_ERROR_STALE,
    content = JC_ERROR_CONTENT,
    script = JC_ERROR_SCRIPT,
    limit = JC_ERROR_LIMIT,
    io = JC_ERROR_IO,
    invalid = JC_ERROR_INVALID,
    busy = JC_ERROR_BUSY,
    panic = JC_ERROR_PANIC,
    diverged = JC_ERROR_DIVERGED,
};

// A place in a file, as `jc_location` has it. With none, `line` is 0.
struct Location {
    std::string file;
    uint32_t line = 0;
    uint32_t column = 0;
    std::string excerpt;
    size_t span_start = 0;
    size_t span_end = 0;

    Location() = default;
    explicit Location(const jc_location &at)
        : file(at.file), line(at.line), column(at.column), excerpt(at.excerpt), span_start(at.span_start),
          span_end(at.span_end) {}
};

// One link in the chain of calls that led to an error.
struct Caller {
    std::string method;
    Location location;
};

// An error or a warning, as `jc_message` has it.
struct Error : std::exception {
    ErrorKind kind;
    bool is_warning = false;
    // All of it, ready to show.
    std::string text;
    std::string summary;
    std::string help;
    Location location;
    std::vector<Caller> callers;
    // The lasting name of a warning about the files, or empty.
    std::string code;

    explicit Error(const std::string &message, ErrorKind why = ErrorKind::script)
        : kind(why), text(message), summary(message) {}

    explicit Error(const jc_message &message)
        : kind(static_cast<ErrorKind>(message.status)), is_warning(message.severity == JC_SEVERITY_WARNING),
          text(message.text), summary(message.summary), help(message.help), location(message.location),
          code(message.code) {
        for (size_t i = 0; i < message.caller_count; i++) {
            callers.push_back({message.callers[i].method, Location(message.callers[i].location)});
        }
    }

    const char *what() const noexcept override { return text.c_str(); }
};

namespace detail {

// What has ended a piece of the host's code, if anything has.
struct Failure {
    std::optional<Error> error;
#if JC_HAS_EXCEPTIONS
    std::exception_ptr exception;
#endif

    explicit operator bool() const { return error.has_value(); }
};

#if !JC_HAS_EXCEPTIONS
// The innermost `attempt` or callback on this thread's stack.
inline thread_local Failure *innermost = nullptr;
#endif

// Runs `work`, and lets no exception or error out of it.
template <class F> Failure contain(F &&work) noexcept {
    Failure failure;
#if JC_HAS_EXCEPTIONS
    try {
        work();
    } catch (const Error &error) {
        failure = {error, std::current_exception()};
    } catch (const std::exception &exception) {
        failure = {Error(exception.what()), std::current_exception()};
    } catch (...) {
        failure = {Error("the host threw something that is not a `std::exception`"), std::current_exception()};
    }
#else
    Failure *outer = std::exchange(innermost, &failure);
    work();
    innermost = outer;
#endif
    return failure;
}

} // namespace detail

// Whether a call has failed in this `attempt` or callback. Only code that is built without exceptions can see that.
inline bool has_failed() {
#if JC_HAS_EXCEPTIONS
    return false;
#else
    return detail::innermost && *detail::innermost;
#endif
}

// Throws `error`. Without exceptions, it fails the `attempt` or callback that is running, and returns.
inline void fail(Error error) {
#if JC_HAS_EXCEPTIONS
    throw error;
#else
    if (!detail::innermost) {
        std::fprintf(stderr, "error outside any `jc::attempt`: %s\n", error.what());
        std::abort();
    }
    if (!has_failed()) detail::innermost->error = std::move(error);
#endif
}

inline void fail(const std::string &message, ErrorKind kind = ErrorKind::script) { fail(Error(message, kind)); }

namespace detail {

// Goes on with a failure that had to wait while C code was on the stack.
inline void resume(Failure failure) {
#if JC_HAS_EXCEPTIONS
    if (failure) std::rethrow_exception(failure.exception);
#else
    if (failure) fail(*std::move(failure.error));
#endif
}

// Runs a conversion, and if that fails puts what it was of before the message. Errors that have a place keep it.
template <class F, class Subject> auto about(Subject subject, F convert) {
    auto explain = [&](Error &error) {
        if (error.kind != ErrorKind::wrong_kind || error.location.line) return;
        error.text = error.summary = subject() + ": " + error.summary;
    };
#if JC_HAS_EXCEPTIONS
    try {
        return convert();
    } catch (Error &error) {
        explain(error);
        throw;
    }
#else
    if (has_failed()) return convert();
    Failure failure, *outer = std::exchange(innermost, &failure);
    auto value = convert();
    innermost = outer;
    if (failure) explain(*failure.error), resume(std::move(failure));
    return value;
#endif
}

// Fails with `message`, or if the C function leaves none, with what it was for.
inline bool succeeded(jc_status status, const char *what, const jc_message *message = nullptr) {
    if (status == JC_OK) return true;
    if (message) fail(Error(*message));
    else fail(std::string(what) + ": " + jc_status_name(status), static_cast<ErrorKind>(status));
    return false;
}

} // namespace detail

// What an `attempt` gave, or why it did not.
template <class T = std::monostate> class [[nodiscard]] Result {
public:
    Result(T value) : content(std::in_place_index<0>, std::move(value)) {}
    Result(Error error) : content(std::in_place_index<1>, std::move(error)) {}

    explicit operator bool() const { return content.index() == 0; }
    T &operator*() { return std::get<0>(content); }
    const T &operator*() const { return std::get<0>(content); }
    T *operator->() { return &**this; }
    const T *operator->() const { return &**this; }
    const Error &error() const { return std::get<1>(content); }

private:
    std::variant<T, Error> content;
};

// Runs `work`, and gives its result or the first `Error` in it. It means the same with and without exceptions.
//
//     if (auto loaded = jc::attempt([&] { return world.load_file(slot); }); !loaded) show(loaded.error().text);
//
// Without exceptions, your code goes on after a failure, but each later call of JC's does nothing and gives zero, so
// a loop that waits for the game has to ask `has_failed`. Every callback is such an attempt. A failure outside any is
// what an uncaught exception would be: its message is printed, and the program aborts.
template <class F> auto attempt(F &&work) {
    using Given = std::invoke_result_t<F &>;
    using T = std::conditional_t<std::is_void_v<Given>, std::monostate, std::decay_t<Given>>;
    auto run = [&]() -> T {
        if constexpr (std::is_void_v<Given>) return work(), T();
        else return work();
    };
#if JC_HAS_EXCEPTIONS
    try {
        return Result<T>(run());
    } catch (Error &error) {
        return Result<T>(std::move(error));
    }
#else
    if (has_failed()) return Result<T>(*detail::innermost->error);
    std::optional<T> value;
    detail::Failure failure = detail::contain([&] { value.emplace(run()); });
    return failure ? Result<T>(*std::move(failure.error)) : Result<T>(*std::move(value));
#endif
}

} // namespace jc

#endif
