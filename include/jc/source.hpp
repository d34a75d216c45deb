// Files to mount: a folder, text in memory, the host's own archive, or a store of updates.

#ifndef JC_SOURCE_HPP
#define JC_SOURCE_HPP

#include <functional>

#include "basics.hpp"

namespace jc {

class Store;

// A path, such as `mobs/orc.json`, and the text that is there.
struct File {
    std::string path;
    std::string text;

    jc_file raw() const { return {Text(path), detail::str(text)}; }
};

// The host's own access to files. Either function may fail as any callback does.
struct Files {
    // The names in a folder, with `/` after that of a subfolder. The top folder's path is empty.
    std::function<std::vector<std::string>(const std::string &folder)> list;
    // A file's bytes. It may stop once it has more than `limit`, since the file is then refused.
    std::function<std::string(const std::string &file, size_t limit)> read;
    // What messages put before a path, such as `base.pak/`.
    std::string label{};
};

// See `jc_source`. Where one is needed, a folder's path will do.
class Source {
public:
    // More endings, and more single files, to read as JSON.
    std::vector<std::string> endings, extra_files;
    // What saves record.
    std::string name, version;

    Source(const char *path) : Source(std::string(path ? path : "")) {}
    Source(std::string path) : folder(std::move(path)) {}
    Source(Files access) : files(std::move(access)) {}
    // The version that the store has in use.
    Source(const Store &updates);

    static Source texts(std::vector<File> files) {
        Source source;
        source.in_memory = std::move(files);
        return source;
    }

    // A `jc_source`, and what it points at. It is valid while this and the `Source` are.
    class Raw {
    public:
        explicit Raw(const Source &from)
            : texts(detail::map(from.in_memory, [](const File &file) { return file.raw(); })),
              endings(detail::pointers(from.endings)), extra_files(detail::pointers(from.extra_files)),
              user(std::make_unique<Files>(from.files)) {
            source.folder = from.folder ? static_cast<const char *>(Text(*from.folder)) : nullptr;
            source.texts = texts.data();
            source.text_count = texts.size();
            source.list = user->list ? list : nullptr;
            source.read = user->read ? read : nullptr;
            source.label = detail::or_null(from.files.label);
            source.endings = endings.data();
            source.ending_count = endings.size();
            source.extra_files = extra_files.data();
            source.extra_file_count = extra_files.size();
            source.name = detail::or_null(from.name);
            source.version = detail::or_null(from.version);
            source.store = from.store.get();
        }

        // Gives up the callbacks to the function that takes this.
        jc_mounting mounting() { return {&source, user.release(), detail::destroy<Files>}; }

    private:
        template <class F> static jc_status answer(jc_reply *reply, F work) {
            detail::Failure failure = detail::contain(work);
            return failure ? jc_reply_error(reply, failure.error->what()) : JC_OK;
        }

        static jc_status list(const char *path, jc_reply *reply, void *files) noexcept {
            return answer(reply, [&] {
                for (const std::string &entry : static_cast<Files *>(files)->list(path)) {
                    jc_reply_value(reply, jc_string_n(entry.data(), entry.size()));
                }
            });
        }

        static jc_status read(const char *path, size_t limit, jc_reply *reply, void *files) noexcept {
            return answer(reply, [&] {
                std::string content = static_cast<Files *>(files)->read(path, limit);
                jc_reply_bytes(reply, content.data(), content.size());
            });
        }

        jc_source source = detail::sized<jc_source>();
        std::vector<jc_file> texts;
        std::vector<const char *> endings, extra_files;
        std::unique_ptr<Files> user;
    };

private:
    Source() = default;

    std::optional<std::string> folder;
    std::vector<File> in_memory;
    Files files;
    std::shared_ptr<jc_store> store;
};

} // namespace jc

#endif
