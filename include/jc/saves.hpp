// What saving, loading and rolling back take and give.

#ifndef JC_SAVES_HPP
#define JC_SAVES_HPP

#include "basics.hpp"

namespace jc {

// The name and the version of something that was mounted.
struct Content {
    std::string name;
    std::string version;
};

// What a load menu can read of a save. A host sets the first two, and JC the rest.
struct SaveHeader {
    std::string title{};
    // Such as a thumbnail.
    Bytes data{};
    // The time on the main timer.
    double time = 0;
    std::vector<Content> content{};
};

struct LoadOptions {
    // Drop the spawned objects whose prefab is gone, and report them, instead of refusing.
    bool drop_lost_objects = false;
};

// The `JC_CHANGE_` kinds. Later versions may add more.
enum class ChangeKind : jc_change_kind {
    dropped = JC_CHANGE_DROPPED,
    renamed = JC_CHANGE_RENAMED,
    ended = JC_CHANGE_ENDED,
    guessed = JC_CHANGE_GUESSED,
    content = JC_CHANGE_CONTENT,
};

// Something that a load or a reload could not keep as it was.
struct Change {
    ChangeKind kind;
    std::string path;
    std::string message;
};

using Report = std::vector<Change>;

// The game's state at one moment, in memory. It may outlive its world.
class Snapshot {
public:
    // Null until a world has filled it.
    jc_snapshot *raw() const { return state.get(); }

private:
    friend class World;
    detail::Unique<jc_snapshot, jc_snapshot_free> state;
};

namespace detail {

inline std::vector<Content> content(Span<const jc_content *> mounts) {
    return map(mounts, [](const jc_content *mount) { return Content{mount->name, mount->version}; });
}

inline SaveHeader header(const jc_save_header *raw) {
    if (!raw) return {};
    return {raw->title, bytes(raw->data, raw->data_len), raw->time, content({raw->content, raw->content_count})};
}

inline jc_save_options save_options(const SaveHeader &header) {
    auto options = sized<jc_save_options>();
    options.title = header.title.c_str();
    options.data = header.data.data();
    options.data_len = header.data.size();
    return options;
}

inline jc_load_options load_options(LoadOptions given) {
    auto options = sized<jc_load_options>();
    options.flags = given.drop_lost_objects ? JC_DROP_LOST_OBJECTS : 0;
    return options;
}

inline Report report(jc_report raw) {
    return map(Span(raw.changes, raw.count), [](const jc_change &change) {
        return Change{static_cast<ChangeKind>(change.kind), change.path, change.message};
    });
}

} // namespace detail
} // namespace jc

#endif
