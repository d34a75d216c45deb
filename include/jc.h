// JC: a folder of JSON as a game's live, scriptable object tree.
//
// Generated from jc-ffi. To change it, edit that crate and run `JC_WRITE_HEADER=1 cargo test -p jc-ffi`.
//
//     jc_world *world;
//     jc_handle game;
//     jc_value damage = jc_int(3);
//     jc_world_new(NULL, &world);
//     jc_mount_folder(world, "data");
//     if (jc_start_game(world, jc_at("main"), &game) != JC_OK) puts(jc_error_text(world));
//     jc_call(world, game, jc_at("hero/hurt"), &damage, 1, NULL);
//     jc_frame(world, 1.0 / 60);
//     jc_world_free(world);
//
// These rules hold for every function, which says only what it adds to them.
//
// Failure    A call that can fail returns a status, writes its outputs only on success, and leaves a message for
//            `jc_last_error`. A null pointer is JC_ERROR_INVALID, unless it is an array of length 0 or the function
//            allows it. So is a zero handle; a stale one, or one of another world, is JC_ERROR_STALE. Any call that
//            needs memory or runs a script can be JC_ERROR_LIMIT.
// Ownership  JC copies what it is given, which has to stay valid only until the call returns. What it returns belongs
//            to the world, and is valid until the same function is next called on that world, from a callback too, or
//            the world is freed. Only what has a `_free` function is the host's to free.
// Text       is UTF-8. A `const char *` ends at a NUL, and a `jc_str` has a length.
// Structs    that begin with `size` may grow. Zero one, set `size` to its `sizeof`, and then set what you need. So may
//            those that JC gives only by pointer, one for each, such as `jc_message`: never make or copy one.
// Callbacks  A word, a native method, a connection or a subsystem's hook may use the world as the host does, except to
//            run a frame, tasks or the game loop, take or restore a snapshot, save, load, reload, clear, hash, collect
//            cycles or free it. The game loop's callbacks, and a scene's that are given the world, may do all but free
//            it. A type's `attach` hook may read it. In any other callback the world is busy: each call on it is
//            JC_ERROR_BUSY. A callback has to return: no C++ exception or `longjmp` may leave it.
// Threads    A world belongs to one thread at a time, where its callbacks run. A scene hands its world between its
//            model's thread and the host's. Worlds share only the assets and services that they are given.

#ifndef JC_H
#define JC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Statuses -------------------------------------------------------------------------------------------------------

// The version of the ABI that this header describes. A later library has all that an earlier one had.
#define JC_ABI_VERSION 1

// How a call came out: `JC_OK` or a `JC_ERROR_`. Later versions may add errors.
typedef int32_t jc_status;

// Success.
#define JC_OK 0

// A path, a member or a name leads nowhere.
#define JC_ERROR_NOT_FOUND 1

// A value is not of the kind that is needed.
#define JC_ERROR_WRONG_KIND 2

// A handle, ticket, job, connection or snapshot is for something that is gone, or belongs to another world.
#define JC_ERROR_STALE 3

// A file is faulty: its syntax, a form, an include or a method that does not compile. Or a save is.
#define JC_ERROR_CONTENT 4

// A script or a callback failed as it ran.
#define JC_ERROR_SCRIPT 5

// A limit was passed, or a queue is full.
#define JC_ERROR_LIMIT 6

// A file or folder could not be read or written.
#define JC_ERROR_IO 7

// The request makes no sense: a null pointer or handle, text that is not UTF-8, or the wrong moment.
#define JC_ERROR_INVALID 8

// The request cannot be made from inside this callback.
#define JC_ERROR_BUSY 9

// JC met a bug of its own. The world is poisoned: its last error can be read, and it can be freed.
#define JC_ERROR_PANIC 10

// A replay has left its recording, or a frame that was run twice came out differently.
#define JC_ERROR_DIVERGED 11

// The library's `JC_ABI_VERSION`. A host needs one that is at least its header's.
uint32_t jc_abi_version(void);

// A status in a few words, such as "not found". The text is static.
const char *jc_status_name(jc_status status);

// ---- Values ---------------------------------------------------------------------------------------------------------

// What a value is. Later versions may add kinds.
typedef uint32_t jc_kind;

// UTF-8 text, which may hold NUL. Text that JC gives out also has a NUL after its `len` bytes.
typedef struct jc_str {
    const char *data;
    size_t len;
} jc_str;

// A `v2`.
typedef struct jc_vec2 {
    float x;
    float y;
} jc_vec2;

// A `v3`.
typedef struct jc_vec3 {
    float x;
    float y;
    float z;
} jc_vec3;

// The items of a `JC_LIST`.
typedef struct jc_items {
    const struct jc_value *items;
    size_t count;
} jc_items;

// The members of a `JC_OBJECT`, in order.
typedef struct jc_members {
    const struct jc_member *members;
    size_t count;
} jc_members;

// A value of a registered type: the type's name, and the value's address.
typedef struct jc_instance {
    const char *type_name;
    const void *data;
} jc_instance;

// A checked name for an object, a list, a method or one plain member in a world. Zero is none.
//
// It needs no freeing, and does not keep its object: see `jc_retain`. Handles to the same object have the same bits.
typedef struct jc_handle {
    uint64_t bits;
} jc_handle;

// The content of a value. Its kind says which member is set.
typedef union jc_payload {
    bool boolean;
    int64_t integer;
    double number;
    jc_str string;
    jc_vec2 v2;
    jc_vec3 v3;
    jc_items list;
    jc_members object;
    jc_instance native;
    jc_handle handle;
} jc_payload;

// What is read from a world, or handed to one. It owns nothing. Make one with `jc_int`, `jc_string` and their kin.
typedef struct jc_value {
    jc_kind kind;
    jc_payload as;
} jc_value;

// One member of a `JC_OBJECT`.
typedef struct jc_member {
    jc_str name;
    jc_value value;
} jc_member;

// Null. A zeroed `jc_value` is this.
#define JC_NULL 0

// `as.boolean`.
#define JC_BOOL 1

// `as.integer`.
#define JC_INT 2

// `as.number`.
#define JC_FLOAT 3

// `as.string`.
#define JC_STRING 4

// `as.v2`.
#define JC_V2 5

// `as.v3`.
#define JC_V3 6

// `as.list`: the items of a list that is yet to be made. One that is in a world is read as `JC_HANDLE`.
#define JC_LIST 7

// `as.object`: the members of an object that is yet to be made. One that is in a world is read as `JC_HANDLE`.
#define JC_OBJECT 8

// A method. Only `jc_kind_of` gives this: as a value, a method is a `JC_HANDLE`.
#define JC_METHOD 9

// `as.native`: a value of a registered type.
#define JC_NATIVE 10

// `as.handle`: something in a world.
#define JC_HANDLE 11

// `as.handle`: an object or list that is to be stored as a strong reference. Nothing is read as this.
#define JC_STRONG 12

// ---- Worlds ---------------------------------------------------------------------------------------------------------

// A flag of `jc_options`: read files as plain JSON, with no forms or includes.
#define JC_PLAIN 1

// One game: its files, its live objects, and all that is under way in it.
typedef struct jc_world jc_world;

// How to make a world. Zero in any field but `size` is the default.
typedef struct jc_options {
    // `sizeof(jc_options)`.
    size_t size;
    // `JC_PLAIN`, or 0.
    size_t flags;
    // Where the game's random numbers begin.
    uint64_t seed;
    // The limit on the size of one file: 256 MiB.
    uint64_t file_bytes;
    // The limit on the world's memory: 1 GiB.
    uint64_t memory_bytes;
    // The limit on the steps that one entry into the game may cause: 50 million.
    uint64_t steps;
    // The limit on how deep objects and lists nest: 128. More needs more native stack.
    uint32_t nesting;
    // The limit on a chain of includes, copies or references: 256.
    uint32_t chain;
    // The limit on the values in one object once its includes and copies are expanded: 50 million.
    uint32_t expansion;
    // The limit on how deep calls nest: 200. More needs more native stack.
    uint32_t call_depth;
    // How many calls from other threads can be waiting: 4096. At most 1,048,576.
    uint32_t inbox;
    // Zero.
    uint32_t reserved;
} jc_options;

// Makes an empty world, which the host frees with `jc_world_free`. `options` may be null, for the defaults.
// `JC_ERROR_INVALID` if an option is out of range or unknown; there is no world to leave a message on.
jc_status jc_world_new(const jc_options *options, jc_world **out);

// Frees a world, a poisoned one too, and runs the destructors of its callbacks. No script runs.
// Inside any callback it is `JC_ERROR_BUSY`, and the world stays.
jc_status jc_world_free(jc_world *world);

// `ROOT`, where a path such as `DOCS/monsters/orc` or `GAME/hero` can start. It lasts as long as the world.
jc_status jc_root(jc_world *world, jc_handle *out);

// The game's next random number, from 0 up to but not including 1. Taking one is a change to the game.
jc_status jc_random(jc_world *world, double *out);

// About how many bytes the definitions and the game's state take: the figure that `memory_bytes` limits.
jc_status jc_memory(jc_world *world, size_t *out);

// Frees removed objects that only keep each other in memory through strong references, and gives how many objects and
// lists that was. The game cannot notice. It takes time in line with the size of the world.
// `JC_ERROR_BUSY` inside a callback other than the game loop's.
jc_status jc_collect_cycles(jc_world *world, size_t *out);

// ---- Paths ----------------------------------------------------------------------------------------------------------

// A path that has been parsed and hashed. It never changes, so any thread may use it, on any object of any world.
typedef struct jc_compiled_path jc_compiled_path;

// How a path is given.
typedef uint32_t jc_path_kind;

// The content of a path. Its kind says which member is set.
typedef union jc_path_payload {
    const char *text;
    const jc_compiled_path *compiled;
    uint64_t key;
    uint64_t index;
} jc_path_payload;

// The way from a handle to a value. It owns nothing, and fits in two registers. Make one with `jc_at` and its kin.
typedef struct jc_path {
    jc_path_kind kind;
    // The length of `as.text` in bytes.
    uint32_t len;
    jc_path_payload as;
} jc_path;

// The handle itself: `jc_here()`. A zeroed `jc_path` is this.
#define JC_PATH_HERE 0

// Text such as `stats/hp`, `slots/0/id`, `&/&/door` or `GAME/hero`, parsed on each use: `jc_at("stats/hp")`.
#define JC_PATH_TEXT 1

// The same, parsed once: `jc_at_compiled(path)`.
#define JC_PATH_COMPILED 2

// One member of an object, whatever is in its name: `jc_at_key(jc_key(name))`.
#define JC_PATH_KEY 3

// One item of a list: `jc_at_index(2)`.
#define JC_PATH_INDEX 4

// The key of a name: the 64-bit FNV-1a hash of its bytes. The function is fixed for good, so a key can be a constant.
// A name that is null or not UTF-8 gives 0.
uint64_t jc_key(jc_str name);

// Parses a path once, as in `jc_path_compile(world, jc_at("stats/hp"), &hp)`. The host frees the result with
// `jc_path_free`, and it may outlive `world`, which only takes the message. `JC_ERROR_INVALID` for a malformed path.
jc_status jc_path_compile(jc_world *world, jc_path path, jc_compiled_path **out);

// Frees a compiled path that no call is using. Null is ignored.
void jc_path_free(jc_compiled_path *path);

// ---- Callbacks ------------------------------------------------------------------------------------------------------

// Takes a callback's answer, and copies it at once. It is valid until that callback returns.
typedef struct jc_reply jc_reply;

// Ends a callback's `user` data. It may be null. It runs exactly once: when the callback is replaced or ended and no
// longer running, when the world is freed, or before the call that was given it returns an error.
typedef void (*jc_destructor)(void *user);

// A waiting word's promise to finish later. Zero is none.
typedef struct jc_ticket {
    uint64_t bits;
} jc_ticket;

// What a word, a native method or a connection is called with. All of it is valid until the callback returns.
typedef struct jc_invocation {
    // The script's or method's `self`, or the event's source. It stays readable even if the callback removes it.
    jc_handle object;
    // The arguments; of a word, its inputs, the deepest first.
    const jc_value *args;
    size_t count;
    // For a word that waits.
    jc_ticket ticket;
} jc_invocation;

// A word, a native method or a connection. It may use the world, through `world` or a pointer that the host stored.
//
// Any status but `JC_OK` fails it, as an error in a script would. The message is that of `jc_reply_error`, or else of
// the call that failed with that status inside the callback.
typedef jc_status (*jc_callback)(jc_world *world, const jc_invocation *call, jc_reply *reply, void *user);

// Adds a value to the answer: a method's or a form's result, a word's next output, or a name in a folder.
// If the value is malformed, the callback fails with that error whatever it returns.
jc_status jc_reply_value(jc_reply *reply, jc_value value);

// Adds bytes to the answer: the next part of a file, or of a native value's words.
// If `data` is null and `len` is not 0, the callback fails whatever it returns.
jc_status jc_reply_bytes(jc_reply *reply, const void *data, size_t len);

// Fails the callback with a message for the game's designer. It returns `JC_ERROR_SCRIPT`, for the callback to return.
jc_status jc_reply_error(jc_reply *reply, const char *message);

// ---- Errors, warnings and printed lines -----------------------------------------------------------------------------

// Whether something failed, or only looks like a mistake.
typedef uint32_t jc_severity;

// A place in a file. Where there is none, the texts are empty and the numbers are 0.
typedef struct jc_location {
    // The file, as its mount names it.
    const char *file;
    // From 1.
    uint32_t line;
    // In characters, from 1.
    uint32_t column;
    // The text of the line; of a very long line, the part around the place.
    const char *excerpt;
    // The first byte of `excerpt` that is meant.
    size_t span_start;
    // The byte after the last.
    size_t span_end;
} jc_location;

// One link in the chain of calls that led to an error.
typedef struct jc_caller {
    const char *method;
    jc_location location;
} jc_caller;

// An error or a warning. No text in it is null.
typedef struct jc_message {
    jc_status status;
    jc_severity severity;
    // All of it, ready to show: `FILE:LINE:COLUMN: summary (help) [code]`, and a line for each caller.
    const char *text;
    // One line that says what went wrong.
    const char *summary;
    // A hint at the cure, or empty.
    const char *help;
    jc_location location;
    // The calls that led here, innermost first.
    const jc_caller *callers;
    size_t caller_count;
    // The lasting name of a warning about the files, such as `dead-path`, or empty.
    const char *code;
} jc_message;

// Receives an error or a warning, which is valid until it returns. The world is busy.
typedef void (*jc_log_sink)(const jc_message *message, void *user);

// Receives a line with no line break, which is valid until it returns. The world is busy.
typedef void (*jc_print_sink)(jc_str line, void *user);

// Something failed.
#define JC_SEVERITY_ERROR 0

// The game goes on as written.
#define JC_SEVERITY_WARNING 1

// Why the last call on this world that failed did so; null if none has, or if `world` is null.
// It is valid until another fails or the world is freed. This works in a busy or poisoned world too.
const jc_message *jc_last_error(const jc_world *world);

// The `text` of `jc_last_error`, valid for as long. It is never null: it is empty if no call has failed.
const char *jc_error_text(const jc_world *world);

// Has `sink` called with each error and warning that scripts and checks report, in place of keeping them for
// `jc_take_messages`. It replaces an earlier sink.
jc_status jc_on_log(jc_world *world, jc_log_sink sink, void *user, jc_destructor destructor);

// Has `sink` called with each line that a script prints. It replaces an earlier sink. With none, lines are dropped.
jc_status jc_on_print(jc_world *world, jc_print_sink sink, void *user, jc_destructor destructor);

// The errors and warnings reported since the last call, while there was no log sink. The first 1024 are kept.
// The array of pointers, and what those point at, is valid until the next `jc_take_messages`.
jc_status jc_take_messages(jc_world *world, const jc_message *const **out, size_t *count);

// How many errors scripts and checks have reported. One that a call only returns to the host does not count.
jc_status jc_error_count(jc_world *world, uint64_t *out);

// ---- Files, and starting the game -----------------------------------------------------------------------------------

// The files that came with a game, and its updates: see `jc_store_open`.
typedef struct jc_store jc_store;

// A file in memory.
typedef struct jc_file {
    // Such as `mobs/orc.json`.
    const char *path;
    jc_str text;
} jc_file;

// Lists a folder: one `jc_reply_value` with a string for each name, in any order. A subfolder's name ends in `/`.
// A path is names joined by `/`, and the top folder's is empty. The world is busy.
typedef jc_status (*jc_list_folder)(const char *folder, jc_reply *reply, void *user);

// Reads a file with `jc_reply_bytes`. More than `limit` bytes are an error, so it may stop one past that.
// The world is busy.
typedef jc_status (*jc_read_file)(const char *file, size_t limit, jc_reply *reply, void *user);

// Files to mount. Set exactly one of `folder`, `texts`, `store`, and `list` with `read`.
//
// Subfolders and files that end in `.json`, `.jsonc` or `.xml` become members, unless a name begins with a dot.
typedef struct jc_source {
    // `sizeof(jc_source)`.
    size_t size;
    // A folder on disk.
    const char *folder;
    // Text in memory. Each of these is read as JSON, whatever its name.
    const jc_file *texts;
    size_t text_count;
    // The host's own access, such as to an archive. Each folder and file is asked for when first needed, and again
    // only for a reload.
    jc_list_folder list;
    jc_read_file read;
    // With `list` and `read`: what messages put before a path, such as `base.pak/`.
    const char *label;
    // More endings to read as JSON, such as `ldtk`.
    const char *const *endings;
    size_t ending_count;
    // The paths of more files to read as JSON, whatever their names.
    const char *const *extra_files;
    size_t extra_file_count;
    // The name that saves record. The default is that of `folder`, or else empty. `_MOD.json` comes before this and
    // before `version`.
    const char *name;
    // The version that saves record. A load reports it if it is another.
    const char *version;
    // The version that this store has in use now, with the endings and the name of its shipped files.
    const jc_store *store;
} jc_source;

// Mounts files at `DOCS`. None is read until it is needed. `user` is for `list` and `read`; without those, its
// destructor runs at once. A later mount adds its files, and one with the path of an earlier one is a layer over that.
// `JC_ERROR_IO` if the folder is not there, and `JC_ERROR_INVALID` once anything in `DOCS` has been read.
jc_status jc_mount(jc_world *world, const jc_source *source, void *user, jc_destructor destructor);

// Makes the object at `path` in `DOCS`, such as `jc_at("main")`, the `GAME`, and starts it. `out` may be null.
// It fails if that cannot be read or is no object. An error in one of its scripts only goes to the log.
jc_status jc_start_game(jc_world *world, jc_path path, jc_handle *out);

// Loads and compiles the file or folder at `path` in `DOCS`, or with `jc_here()` all of them. It runs nothing, logs
// every error and warning, and gives the number of errors. It fails only if there is nothing at `path`.
jc_status jc_check(jc_world *world, jc_path path, size_t *out);

// ---- Mods and patches -----------------------------------------------------------------------------------------------

// The name and the version of something that was mounted. Either may be empty.
typedef struct jc_content {
    const char *name;
    const char *version;
} jc_content;

// The mounts in the order in which they load, valid until the next `jc_load_order`. That is the order of mounting,
// except that each comes after those that its `_MOD.json` names. More can be mounted afterwards.
// `JC_ERROR_NOT_FOUND` if a mod that is required is missing. `JC_ERROR_CONTENT` for a faulty `_MOD.json`, a wrong
// version, a cycle, or two mods of one name. Any read of `DOCS` would fail with the same error.
jc_status jc_load_order(jc_world *world, const jc_content *const **out, size_t *count);

// A small RFC 6902 patch that makes `after` of `before`, valid until the next `jc_diff`. The paths are only for
// messages. Warnings about the two texts go to the log.
jc_status jc_diff(jc_world *world, jc_file before, jc_file after, jc_str *out);

// What the RFC 6902 `patch` makes of `file`, as JSON with no comments, valid until the next `jc_patch`.
// `JC_ERROR_CONTENT`, with the place of the operation, if one fails.
jc_status jc_patch(jc_world *world, jc_file file, jc_file patch, jc_str *out);

// ---- Reading --------------------------------------------------------------------------------------------------------
// Nothing here changes what the game does next, or its hash. Each call fails with `JC_ERROR_NOT_FOUND` if its path
// leads nowhere, and with `JC_ERROR_CONTENT` or `JC_ERROR_IO` if it leads into a faulty file.

// A flag of `jc_to_json`: indent, with a line for each member and item.
#define JC_JSON_PRETTY 1

// A flag of `jc_to_json`: write references, methods and markers as forms, so that the text loads again as it was.
#define JC_JSON_KEEP_FORMS 2

// A field of a vector or a native value, and the kind that it reads as.
typedef struct jc_field_info {
    const char *name;
    jc_kind kind;
} jc_field_info;

// The value at `path`. An object, a list or a method is read as a handle. A string or a native value is a copy, which
// is valid until the next `jc_get`.
jc_status jc_get(jc_world *world, jc_handle from, jc_path path, jc_value *out);

// The int at `path`, or a float with no fraction. Anything else is `JC_ERROR_WRONG_KIND`.
jc_status jc_get_int(jc_world *world, jc_handle from, jc_path path, int64_t *out);

// The float or int at `path`. Anything else is `JC_ERROR_WRONG_KIND`.
jc_status jc_get_float(jc_world *world, jc_handle from, jc_path path, double *out);

// A handle to whatever is at `path`. One to a plain value or a field reads and writes that member with `jc_here()`; in
// a list, it stays with the index.
jc_status jc_get_handle(jc_world *world, jc_handle from, jc_path path, jc_handle *out);

// Whether there is a member, an item or a field at `path`. All of the path before its last name has to be there.
jc_status jc_has(jc_world *world, jc_handle from, jc_path path, bool *out);

// The kind of the value at `path`. Unlike a value's, it tells `JC_OBJECT`, `JC_LIST` and `JC_METHOD` apart.
jc_status jc_kind_of(jc_world *world, jc_handle from, jc_path path, jc_kind *out);

// The name of the value's kind, or of its registered type. It is valid until the next `jc_type_name`.
jc_status jc_type_name(jc_world *world, jc_handle from, jc_path path, jc_str *out);

// The fields of the vector or native value at `path`, valid until the next `jc_fields`. Anything else is
// `JC_ERROR_WRONG_KIND`.
jc_status jc_fields(jc_world *world, jc_handle from, jc_path path, const jc_field_info **out, size_t *count);

// How many members or items the object or list at `path` has. Anything else is `JC_ERROR_WRONG_KIND`.
jc_status jc_len(jc_world *world, jc_handle from, jc_path path, size_t *out);

// The names of an object's members in order, or a list's indices, valid until the next `jc_keys`. Anything else is
// `JC_ERROR_WRONG_KIND`.
jc_status jc_keys(jc_world *world, jc_handle from, jc_path path, const jc_str **out, size_t *count);

// The values of an object's members in order, or a list's items, valid until the next `jc_values`. Anything else is
// `JC_ERROR_WRONG_KIND`.
jc_status jc_values(jc_world *world, jc_handle from, jc_path path, const jc_value **out, size_t *count);

// The index of the first item of the list at `path` that is equal to `value`, or -1. `JC_ERROR_WRONG_KIND` if that is
// no list.
jc_status jc_find(jc_world *world, jc_handle from, jc_path path, jc_value value, int64_t *out);

// Whether `handle` is of this world, and what it names has not been removed. Any handle may be asked about.
jc_status jc_is_alive(jc_world *world, jc_handle handle, bool *out);

// The object or list that owns what `handle` names, or none.
jc_status jc_parent(jc_world *world, jc_handle handle, jc_handle *out);

// The path from `ROOT` to an object or list, valid until the next `jc_path_of`. Its `data` is null if that is not in
// the tree.
jc_status jc_path_of(jc_world *world, jc_handle handle, jc_str *out);

// The value at `path` and all that is in it as JSON, valid until the next `jc_to_json`. `flags` is 0, or any of
// `JC_JSON_PRETTY` and `JC_JSON_KEEP_FORMS`.
jc_status jc_to_json(jc_world *world, jc_handle from, jc_path path, uint32_t flags, jc_str *out);

// ---- Writing --------------------------------------------------------------------------------------------------------
// The rules are a script's, and a call that fails changes nothing. Storing an object or list that has no parent moves
// it there. Storing one that has a parent stores a weak reference, or a strong one if it is given by `jc_strong`.

// Writes to the member at `path`. `JC_ERROR_NOT_FOUND` if it is not there, and `JC_ERROR_WRONG_KIND` if the write
// would change its kind.
jc_status jc_set(jc_world *world, jc_handle from, jc_path path, jc_value value);

// Sets the member at `path`, adding it or changing its kind if need be, or replaces an item. `JC_ERROR_NOT_FOUND` if
// what would hold it is not there, or for a key whose name the world has never met.
jc_status jc_put(jc_world *world, jc_handle from, jc_path path, jc_value value);

// Removes the member or item at `path`. `JC_ERROR_NOT_FOUND` if it is not there.
jc_status jc_delete(jc_world *world, jc_handle from, jc_path path);

// Adds an item at the end of the list at `path`. `JC_ERROR_WRONG_KIND` if that is no list.
jc_status jc_push(jc_world *world, jc_handle from, jc_path path, jc_value value);

// Adds an item to the list at `path`, before the one at `index` or at the end. It fails for an index past that.
jc_status jc_insert(jc_world *world, jc_handle from, jc_path path, size_t index, jc_value value);

// Sorts the list at `path` in place, stably, by `keys`. It fails unless those are a number for each item, or a string
// for each.
jc_status jc_sort(jc_world *world, jc_handle from, jc_path path, const jc_value *keys, size_t count);

// ---- Making, starting and removing objects --------------------------------------------------------------------------
// What is "the host's" has no parent, and lasts until the host stores it or calls `jc_release`, or frees the world.
// Where a call needs an object or list, a handle to anything else is `JC_ERROR_WRONG_KIND`.

// Makes a value, a plain one too, which is the host's. Once it is stored, the handle reads and writes that member.
// `JC_ERROR_INVALID` if `value` is a handle.
jc_status jc_create(jc_world *world, jc_value value, jc_handle *out);

// Makes an empty object that keeps its members in byte order of their names. It is the host's.
jc_status jc_create_sorted(jc_world *world, jc_handle *out);

// Makes a lazy copy, which is the host's and is not started.
jc_status jc_copy(jc_world *world, jc_handle source, jc_handle *out);

// Detaches an object or list from its parent without stopping it. It is then the host's.
jc_status jc_take(jc_world *world, jc_handle object);

// Stops an object or list, and deletes it from its parent. That is safe inside one of its own methods or callbacks.
jc_status jc_destroy(jc_world *world, jc_handle object);

// Adds a lazy copy of `source` to `parent`, which owns it, at the end of a list or under a fresh key, and starts it.
// The arguments go to its `init`, whose errors only go to the log. `out` may be null.
jc_status jc_spawn(jc_world *world,
                   jc_handle source,
                   jc_handle parent,
                   const jc_value *args,
                   size_t count,
                   jc_handle *out);

// Starts an object, and all in it that is not started yet. The arguments go to its `init`.
jc_status jc_start(jc_world *world, jc_handle object, const jc_value *args, size_t count);

// Keeps the handle's object readable through it even once it is removed, until a matching `jc_release`.
jc_status jc_retain(jc_world *world, jc_handle handle);

// Undoes a `jc_retain`. If there is none to undo, gives up a value that is the host's, which is then removed.
// `JC_ERROR_INVALID` if it is neither.
jc_status jc_release(jc_world *world, jc_handle handle);

// A number that stays with the object, and is never used for another. Asking for the first time is a change to the
// game, as it is in a script.
jc_status jc_id(jc_world *world, jc_handle object, int64_t *out);

// The object with this `jc_id`, or none if it has been removed.
jc_status jc_by_id(jc_world *world, int64_t id, jc_handle *out);

// ---- Calls ----------------------------------------------------------------------------------------------------------
// Every call is also an event, so the name at the end of the path need not be a member. It is an error if the rest of
// the path leads to no object, or if the name is a member that is not a method.

// Calls the method at `path`, if there is one, until it ends or waits, and then its subscribers. If the method fails,
// its error is both logged and returned. `out` may be null. It is the method's result, or `JC_NULL` if there is none
// or it waits. A string or a native value in it is valid until the next `jc_call`; an object or list with no parent
// lasts until the next frame, unless it is stored.
jc_status jc_call(jc_world *world, jc_handle from, jc_path path, const jc_value *args, size_t count, jc_value *out);

// Has the call made at the end of the frame, or of the next one if none is running. An error in it then goes to the
// log.
jc_status jc_post(jc_world *world, jc_handle from, jc_path path, const jc_value *args, size_t count);

// ---- Many reads, writes or calls in one crossing --------------------------------------------------------------------

// One call for `jc_call_many`, with the parameters of `jc_call`.
typedef struct jc_batched_call {
    jc_handle from;
    jc_path path;
    const jc_value *args;
    size_t count;
} jc_batched_call;

// Reads each path from each handle, into `out[handle * path_count + path]`. If one read fails, nothing is written.
// Strings and native values are valid until the next `jc_get_many`.
jc_status jc_get_many(jc_world *world,
                      const jc_handle *handles,
                      size_t handle_count,
                      const jc_path *paths,
                      size_t path_count,
                      jc_value *out);

// Writes `values[handle * path_count + path]` to each path from each handle, as `jc_set` does. One write that fails
// does not keep the rest from being made, and the first error is returned.
jc_status jc_set_many(jc_world *world,
                      const jc_handle *handles,
                      size_t handle_count,
                      const jc_path *paths,
                      size_t path_count,
                      const jc_value *values);

// Makes many calls in order, and drops their results. One that fails does not keep the rest from being made, and the
// first error is returned.
jc_status jc_call_many(jc_world *world, const jc_batched_call *calls, size_t count);

// ---- Events ---------------------------------------------------------------------------------------------------------
// An event is a call, heard by others. Its name needs no declaration. Its source has to be an object or list.

// One of the host's subscriptions. Zero is none. It is not game state, so it is in no snapshot or hash.
// It lasts until `jc_disconnect`, or until its source is removed and no snapshot could bring that back.
typedef struct jc_connection {
    uint64_t bits;
} jc_connection;

// An event that was collected.
typedef struct jc_event {
    // The object that raised it, which may have been removed since.
    jc_handle source;
    // The `jc_key` of its name.
    uint64_t key;
    const jc_value *args;
    size_t count;
} jc_event;

// Has `method` of `listener` called after each `event` of `source`. This is game state, as in a script, and ends with
// either object.
jc_status jc_subscribe(jc_world *world, jc_handle source, const char *event, jc_handle listener, const char *method);

// Undoes `jc_subscribe`, or an `=on`. It is no error if there is nothing to undo.
jc_status jc_unsubscribe(jc_world *world, jc_handle source, const char *event, jc_handle listener, const char *method);

// Has `callback` called for each `event` of `source`, in its turn among the subscribers. If `source` is none, it hears
// that event of every object, after their subscribers. `out` may be null.
jc_status jc_connect(jc_world *world,
                     jc_handle source,
                     const char *event,
                     jc_callback callback,
                     void *user,
                     jc_destructor destructor,
                     jc_connection *out);

// Has each `event` of `source`, or of every object if that is none, kept for `jc_drain_events`. `out` may be null.
jc_status jc_collect(jc_world *world, jc_handle source, const char *event, jc_connection *out);

// Ends a connection, from inside its own callback too. `JC_ERROR_STALE` if it has ended.
// Inside another connection to the same event, its destructor may wait until that callback has returned.
jc_status jc_disconnect(jc_world *world, jc_connection connection);

// The events collected since the last drain, in the order raised. The array and all that it points at are valid until
// the next `jc_drain_events`.
jc_status jc_drain_events(jc_world *world, const jc_event **out, size_t *count);

// Has `event` of `source` counted and time-stamped from now on. This is game state.
jc_status jc_register_event(jc_world *world, jc_handle source, const char *event);

// How often an event has been raised. It fails unless the event is registered.
jc_status jc_event_count(jc_world *world, jc_handle source, const char *event, int64_t *out);

// When, on its source's clock, an event was last raised, or -1 before the first time. It fails unless the event is
// registered.
jc_status jc_event_time(jc_world *world, jc_handle source, const char *event, double *out);

// ---- Frames, jobs and action lists ----------------------------------------------------------------------------------

// What the seconds of a job mean.
typedef uint32_t jc_when;

// A job: the number that `after`, `every` and `play` give a script, and that its `cancel` takes. Zero is none.
// It is game state, and not a handle: another world has the same numbers, and a rollback may give one out again.
typedef struct jc_job {
    int64_t number;
} jc_job;

// Once, after this long.
#define JC_AFTER 0

// Once, when the timer's `now` reaches this. If it has already, in the timer's next step.
#define JC_AT 1

// Each time this long has passed: a millisecond or more.
#define JC_EVERY 2

// Runs one frame: calls from other threads, one advance of the timers, the posted calls, and then tasks, for as long
// as `jc_set_task_budget` says. An error in a script only goes to the log. `JC_ERROR_INVALID` unless `seconds` is zero
// or more, and `JC_ERROR_BUSY` inside a callback other than the game loop's.
jc_status jc_frame(jc_world *world, double seconds);

// The time on an object's clock, in seconds. A timer's own time is its member `now`.
jc_status jc_now(jc_world *world, jc_handle object, double *out);

// Has the method at `path` called at the time that `when` and `seconds` say, on `timer`, or on its object's clock if
// that is none. The job belongs to that object. `out` may be null. `JC_ERROR_INVALID` for a time out of range, and
// `JC_ERROR_WRONG_KIND` if `timer` is no timer.
jc_status jc_schedule(jc_world *world,
                      jc_handle from,
                      jc_path path,
                      const jc_value *args,
                      size_t count,
                      jc_when when,
                      double seconds,
                      jc_handle timer,
                      jc_job *out);

// Calls the method at `path`, such as an action list, and makes a job of it. `out`, which may be null, is none if it
// has ended already. `JC_ERROR_NOT_FOUND` if there is no such method. If it fails before it first waits, its error is
// both logged and returned.
jc_status jc_play(jc_world *world,
                  jc_handle from,
                  jc_path path,
                  const jc_value *args,
                  size_t count,
                  jc_job *out);

// Adds a copy of `action` to the end of the action list that is `job`. It is an object, a method, or a list of those,
// which run side by side; anything else is `JC_ERROR_WRONG_KIND`. `JC_ERROR_STALE` if the job is over.
jc_status jc_enqueue(jc_world *world, jc_job job, jc_value action);

// Holds a job where it is, with all that it waits for, or lets it go on. `out`, which may be null, is false if it was
// over, which is no error.
jc_status jc_set_paused(jc_world *world, jc_job job, bool paused, bool *out);

// False once the job is over, and for none. One that is paused is not over.
jc_status jc_is_running(jc_world *world, jc_job job, bool *out);

// Ends a job. `out`, which may be null, is false if it was over, which is no error.
jc_status jc_cancel(jc_world *world, jc_job job, bool *out);

// ---- States, and silencing an object --------------------------------------------------------------------------------
// `owner` is the object that holds the groups, and a state is named as `group/state`. A state or group that it does
// not have is `JC_ERROR_NOT_FOUND`. `enter` and `exit` are events of the state's own object, for `jc_connect` to hear.

// Moves a group to `state`, by the same rules as a script's `goto`: during a transition of the owner's, it waits in
// line. `JC_ERROR_SCRIPT` if the state's needs do not hold. An error in an `enter` or `exit` only goes to the log.
jc_status jc_goto(jc_world *world, jc_handle owner, const char *state);

// The same, after entering the needs that are missing.
jc_status jc_force_goto(jc_world *world, jc_handle owner, const char *state);

// Whether the needs of `state` hold.
jc_status jc_can_goto(jc_world *world, jc_handle owner, const char *state, bool *out);

// Whether `state` is active.
jc_status jc_in_state(jc_world *world, jc_handle owner, const char *state, bool *out);

// The name of the state that `group` is in, such as `air`, valid until the next `jc_state`. Its `data` is null if the
// group is in none.
jc_status jc_state(jc_world *world, jc_handle owner, const char *group, jc_str *out);

// The active states, each as `group/state`, in the order in which the groups are written. They are valid until the
// next `jc_states`.
jc_status jc_states(jc_world *world, jc_handle owner, const jc_str **out, size_t *count);

// Disables an object, which silences its subscriptions and those of all that is in it, or enables it again. Its
// methods can still be called, its own events are heard, and its waits and jobs go on.
jc_status jc_set_enabled(jc_world *world, jc_handle object, bool enabled);

// False if the object, or something around it, is disabled.
jc_status jc_is_enabled(jc_world *world, jc_handle object, bool *out);

// ---- Background tasks -----------------------------------------------------------------------------------------------
// A task is an object: start or spawn one, read its `status`, `progress` and `result`, and connect to its `ended`.

// What the amount of a task budget counts. An amount that is negative or not finite is `JC_ERROR_INVALID`.
typedef uint32_t jc_budget;

// A whole number of steps of the VM, so that every run agrees. A call of a task's `slice` counts as 2000.
#define JC_BUDGET_STEPS 0

// Seconds of real time. How far a task gets then depends on the machine.
#define JC_BUDGET_TIME 1

// Tasks are left alone, even one that has long been passed over. The amount is ignored.
#define JC_BUDGET_NONE 2

// Sets what `jc_frame` gives to tasks at its end: 50,000 steps at first. Seconds are counted from the start of that
// call, so tasks get what the frame has left of them. With `JC_BUDGET_NONE`, they run only in `jc_run_tasks`.
jc_status jc_set_task_budget(jc_world *world, jc_budget budget, double amount);

// Gives tasks a budget now, between two frames. A slice is not begun if it is unlikely to fit, but once a task has
// been passed over in four such calls or frames in a row, one may go beyond the budget. An error in a task only goes
// to the log. `JC_ERROR_BUSY` where `jc_frame` is.
jc_status jc_run_tasks(jc_world *world, jc_budget budget, double amount);

// The tasks that have been started and have not ended, in the order started, valid until the next `jc_tasks`.
jc_status jc_tasks(jc_world *world, const jc_handle **out, size_t *count);

// Cancels a task. `out`, which may be null, is false if it has ended or has not been started, which is no error.
// `JC_ERROR_WRONG_KIND` if it is no task.
jc_status jc_cancel_task(jc_world *world, jc_handle task, bool *out);

// ---- The game loop, and real time -----------------------------------------------------------------------------------
// The loop's callbacks run between frames, so they may do all that the host can, through `world` or a pointer that it
// stored, except free the world. Any status but `JC_OK` ends the loop.

// A flag of `jc_loop`: have no frame rate and never sleep, for a `render` that waits for the display.
#define JC_LOOP_UNPACED 1

// Takes in the window's messages and the player's input. Setting `*quit` ends the loop, with no further frame.
typedef jc_status (*jc_loop_pump)(jc_world *world, bool *quit, void *user);

// Runs after the world's own frame, which was `seconds` long.
typedef jc_status (*jc_loop_update)(jc_world *world, double seconds, void *user);

// Draws the world.
typedef jc_status (*jc_loop_render)(jc_world *world, void *user);

// What the game loop calls, and how it keeps time. Zero in any field but `size` and `pump` is the default.
typedef struct jc_loop {
    // `sizeof(jc_loop)`.
    size_t size;
    jc_loop_pump pump;
    jc_loop_update update;
    jc_loop_render render;
    // `JC_LOOP_UNPACED`, or 0.
    uint64_t flags;
    // Frames a second: 60. An unpaced loop has none.
    double frame_rate;
    // The least seconds that a frame gives the world, so that a coarse clock never stops it: 0.0001.
    double min_frame;
    // The most, so that the game does not jump after a stall or a breakpoint: 0.1.
    double max_frame;
    // The seconds that tasks get in each frame of an unpaced loop, which has no time to spare: 0.002.
    double task_time;
} jc_loop;

// The nanoseconds since any fixed moment. A budget of seconds lasts until this has gone forward by that much, so it
// has to move while tasks run. The world is busy.
typedef uint64_t (*jc_clock_now)(void *user);

// Lets about this much time pass. The world is busy.
typedef void (*jc_clock_sleep)(uint64_t nanoseconds, void *user);

// Real time, which is never game state. For a function that is null, the system's is used.
typedef struct jc_clock {
    // `sizeof(jc_clock)`.
    size_t size;
    jc_clock_now now;
    jc_clock_sleep sleep;
} jc_clock;

// Runs frames until `pump` says to quit, for a host with no loop of its own. Each is `pump`, the world's frame,
// `update` and `render`. Tasks then get the time until the next is due, whatever `jc_set_task_budget` says, and the
// thread sleeps for the rest. A frame that is late is not made up for. `destructor` runs before this returns.
//
// If a callback fails, so does this, with the message of the call that failed with that status inside it.
// `JC_ERROR_INVALID` for an option out of range, and `JC_ERROR_BUSY` where `jc_frame` is.
jc_status jc_run_loop(jc_world *world, const jc_loop *game, void *user, jc_destructor destructor);

// Has `JC_BUDGET_TIME` and `jc_run_loop` use `clock`, in place of the system's or an earlier one.
// On a platform with no clock they are `JC_ERROR_INVALID` until then, and so is this if either function is null.
jc_status jc_set_clock(jc_world *world, const jc_clock *clock, void *user, jc_destructor destructor);

// ---- Words, native methods and forms --------------------------------------------------------------------------------
// Each hides a built-in one of the same name, and lasts as long as the world. Registering is `JC_ERROR_INVALID` if the
// name is malformed, or if a file that uses it has been read already.

// A waiting word that has not been finished.
typedef struct jc_open_ticket {
    jc_ticket ticket;
    // The script's `self`.
    jc_handle object;
    const char *word;
    // What the word was given, the deepest first.
    const jc_value *inputs;
    size_t input_count;
} jc_open_ticket;

// What a form was given, in whichever of its three spellings. All of it is valid until the handler returns.
// Forms and copies inside it are worked out already; a list or object is a `JC_LIST` or `JC_OBJECT`.
typedef struct jc_form {
    // The text after the name, as it is written.
    jc_str words;
    // The words and then the items. A word is a number, a bool or null if it reads as one, and else a string.
    const jc_value *args;
    size_t count;
    // The members, in the order written.
    jc_members members;
} jc_form;

// Answers with the value that a form stands for, which can be anything but a handle. It runs when a member is first
// needed, and may depend on nothing but `form`. The world is busy.
typedef jc_status (*jc_form_handler)(const jc_form *form, jc_reply *reply, void *user);

// A built-in word, for an editor or a console to show.
typedef struct jc_word_info {
    const char *name;
    // Its stack effect, such as `a b -- sum`.
    const char *effect;
    // What it does, in a line.
    const char *doc;
} jc_word_info;

// Registers a word that takes `inputs` values from the stack and leaves `outputs`, each at most 255. The callback
// gives one `jc_reply_value` for each output; any other number is an error in the script.
jc_status jc_register_word(jc_world *world,
                           const char *name,
                           uint32_t inputs,
                           uint32_t outputs,
                           jc_callback callback,
                           void *user,
                           jc_destructor destructor);

// Registers a word that makes its script wait until the host finishes the invocation's ticket, at once or on a later
// frame. `outputs` is 0 or 1: with 1, the word leaves the value that the ticket is finished with.
jc_status jc_register_waiting_word(jc_world *world,
                                   const char *name,
                                   uint32_t inputs,
                                   uint32_t outputs,
                                   jc_callback callback,
                                   void *user,
                                   jc_destructor destructor);

// Lets the script that waits on `ticket` go on, now. If its word has an output, that is `value`. `JC_ERROR_STALE` if
// no script waits on it any more.
jc_status jc_finish_ticket(jc_world *world, jc_ticket ticket, jc_value value);

// Ends the script that waits on `ticket` with an error, which is logged with the place of its word. `JC_ERROR_STALE`
// if no script waits on it any more.
jc_status jc_fail_ticket(jc_world *world, jc_ticket ticket, const char *message);

// Whether a script still waits on `ticket`. If not, the host can drop the work: a ticket needs no freeing.
jc_status jc_is_ticket_wanted(jc_world *world, jc_ticket ticket, bool *out);

// The tickets that scripts are waiting on, valid until the next `jc_open_tickets`. A load gives each a new ticket, and
// does not call its word again. So after a load, this says which dialogs to show again.
jc_status jc_open_tickets(jc_world *world, const jc_open_ticket *const **out, size_t *count);

// Registers a native method, whose result is its one `jc_reply_value`, or null. A file names it as `"=native NAME"`.
// `out`, which may be null, is a handle that `jc_put` can store in an object.
jc_status jc_register_method(jc_world *world,
                             const char *name,
                             jc_callback callback,
                             void *user,
                             jc_destructor destructor,
                             jc_handle *out);

// Registers a form, in all three spellings.
jc_status jc_register_form(jc_world *world,
                           const char *name,
                           jc_form_handler handler,
                           void *user,
                           jc_destructor destructor);

// The built-in words. The array is valid until the next `jc_built_in_words`.
jc_status jc_built_in_words(jc_world *world, const jc_word_info *const **out, size_t *count);

// ---- Templates: native state groups, actions and tasks --------------------------------------------------------------
// A template is an object as a file would write it, but with native methods. Registered, it is a form, which files use
// and override like any other data: `"move": "=walker"`. Keep what changes in members, so that it is in snapshots.
//
//     static const jc_entry WALKER[] = {
//         {.path = "ground/jump", .method = jump},
//         {.path = "air/enter", .method = take_off},
//         {.path = "air/fall", .method = fall, .on = "CLOCK/tick"},
//     };
//     jc_template walker = {.size = sizeof walker, .form = "states ground", .entries = WALKER, .entry_count = 3};
//     jc_register_template(world, "walker", &walker, NULL, NULL);

// One member of a template. Set `path`, and at most one of `method`, `form` and `value`.
typedef struct jc_entry {
    // Names joined by `/`, such as `air/enter`. The objects on the way need no entries of their own.
    const char *path;
    // A method, as an `=fn` would be: its result is its one `jc_reply_value`, or null. In a state, its `object` is the
    // owner. A file can also name it alone, as in `"=native walker/air/enter"`.
    jc_callback method;
    // With `method`: the path of an event that it subscribes to, as an `=on` would.
    const char *on;
    // With `method`: what it is given in place of the template's `user`. It has no destructor of its own.
    void *user;
    // Makes the object at `path` a state group or a task, as the template's own `form` does.
    const char *form;
    // Any value but a handle, such as for `_NEEDS` or `priority`. A state with no members is an empty `JC_OBJECT`.
    jc_value value;
} jc_entry;

// An object that native code defines.
typedef struct jc_template {
    // `sizeof(jc_template)`.
    size_t size;
    // `states INITIAL` for a state group, `component FAMILY` for a component, or `task` for a task, whose method `slice`
    // does a little of the work and replies true once all is done. Null is a plain object, which `begin`, `update` or `end` makes an action.
    const char *form;
    // Its members, which are in the order in which they are first named.
    const jc_entry *entries;
    size_t entry_count;
    // The members that the form's words and items set, in order. A file has to give those that have no entry.
    const char *const *parameters;
    size_t parameter_count;
} jc_template;

// Registers `definition` as the form `name`: `"=NAME WORDS"`, `["=NAME", ITEMS]`, or `{"=": "NAME", ...}` with members
// that are laid over it. `user` is for all its methods; without any, its destructor runs at once. `JC_ERROR_INVALID`
// if an entry is malformed, if two give one member, or if a file that uses the name has been read already. A fault
// that a file could have too, such as an initial state that is not there, is reported where the template is used.
jc_status jc_register_template(jc_world *world,
                               const char *name,
                               const jc_template *definition,
                               void *user,
                               jc_destructor destructor);

// Makes what the template `name` defines, which is the host's and is not started. Built-in ones include `delay`,
// `tween` and `preload`. Give it its parameters with `jc_put`. `JC_ERROR_NOT_FOUND` if there is no such template.
jc_status jc_create_from(jc_world *world, const char *name, jc_handle *out);

// ---- Archives -------------------------------------------------------------------------------------------------------
// A type's `save` hook writes a value as a row of items, and its `load` hook reads them back in the same order.
// If one of these calls fails, so does the hook, whatever it returns. So it need not check each one.

// The items of one value. It is valid until the hook that was given it returns, and so is all that is read from it.
typedef struct jc_archive jc_archive;

// Adds null, a bool, a number, a string, a vector, or a handle to an object or list. Any other kind is
// `JC_ERROR_WRONG_KIND`. A handle does not keep its object: if it is zero or stale, the item is null.
jc_status jc_archive_write(jc_archive *archive, jc_value value);

// Adds bytes, as one item.
jc_status jc_archive_write_bytes(jc_archive *archive, const void *data, size_t len);

// Reads the next item as a value of this kind, or with `JC_NULL` of the kind that it has. An object that is gone reads
// as the zero `JC_HANDLE`. `JC_ERROR_WRONG_KIND` for another kind, and `JC_ERROR_NOT_FOUND` past the end.
jc_status jc_archive_read(jc_archive *archive, jc_kind kind, jc_value *out);

// Reads the next item, which has to be bytes. It fails as `jc_archive_read` does. With no bytes, `*out` is null.
jc_status jc_archive_read_bytes(jc_archive *archive, const void **out, size_t *len);

// Whether no item is left to read. A type that has gained items asks this, to load its older saves.
// It is true for null, and in a `save` hook.
bool jc_archive_is_at_end(const jc_archive *archive);

// ---- Resources ------------------------------------------------------------------------------------------------------
// A type with an `attach` hook has a resource of the host's, such as a body in its physics engine, go with each of its
// values in a started object or list: the owner. It is attached before the owner's `init`, and detached after its
// `deinit`. A write to the value or to a field does both again. So does a load, but a rollback or a reload only where
// the value is no longer equal.

// Why a resource is attached or detached. Later versions may add reasons.
typedef uint32_t jc_why;

// Makes the resource for `value`, which is valid until it returns, and puts it in `*resource`.
//
// It may call the functions under "Reading", `jc_root`, `jc_borrow`, `jc_resource`, `jc_owner`, `jc_components`,
// `jc_world_matrix`, `jc_explain`, `jc_get_asset` and `jc_world_services`. All others are `JC_ERROR_BUSY`.
// If it fails, the error goes to the log, the game goes on unchanged, and there is nothing to detach.
typedef jc_status (*jc_attach)(jc_world *world,
                               jc_handle owner,
                               const void *value,
                               jc_why why,
                               void **resource,
                               jc_reply *reply,
                               void *user);

// Ends a resource. It runs exactly once for each attach that succeeded. The world is busy.
typedef void (*jc_detach)(void *resource, jc_why why, void *user);

// Its owner is being started. Only attaches.
#define JC_WHY_START 1

// Its owner has been stopped. Only detaches.
#define JC_WHY_STOP 2

// The member has been put, written or deleted.
#define JC_WHY_WRITE 3

// A save has been loaded.
#define JC_WHY_LOAD 4

// The files have changed.
#define JC_WHY_RELOAD 5

// A snapshot has been restored.
#define JC_WHY_ROLLBACK 6

// The world has been cleared, or is being freed. Only detaches.
#define JC_WHY_CLEAR 7

// What `attach` made for the native value at `path`. It is the host's own pointer, and lasts until `detach`.
// `JC_ERROR_NOT_FOUND` if the owner is not started, `JC_ERROR_WRONG_KIND` for a value whose type has no such hook, and
// the hook's own error if it failed.
jc_status jc_resource(jc_world *world, jc_handle from, jc_path path, void **out);

// ---- Native types ---------------------------------------------------------------------------------------------------

// How a field is stored. Writing a number that does not fit it is `JC_ERROR_WRONG_KIND`.
typedef uint32_t jc_storage;

// A field that paths reach.
typedef struct jc_field {
    const char *name;
    // Its `offsetof`.
    uint32_t offset;
    jc_storage storage;
} jc_field;

// A type whose values live in the world. JC moves a value by copying its bytes, so it must not point into itself.
//
// Every hook may be null, which suits plain data. The world is busy in all but `attach`. `drop` also runs for the
// values in a snapshot or a sender's queue when that is freed, which can be after the world is.
typedef struct jc_type {
    // `sizeof(jc_type)`.
    size_t size;
    // The name of the type, and of its form.
    const char *name;
    // The `sizeof` a value.
    size_t value_size;
    // A power of two, at most 4096. The default is 16.
    size_t alignment;
    const jc_field *fields;
    size_t field_count;
    // Makes the default value out of zeroed bytes.
    void (*init)(void *value, void *user);
    // Makes `to`, which holds the bytes of `from`, a value of its own.
    void (*copy)(void *to, const void *from, void *user);
    // Ends a value.
    void (*drop)(void *value, void *user);
    // What the value adds to the world's hash, and to equality, beyond its fields.
    uint64_t (*hash)(const void *value, void *user);
    // Changes a default value as a form says. Without this, the form sets the fields by position or by name.
    jc_status (*read_form)(void *value, const jc_form *form, jc_reply *reply, void *user);
    // Gives, with `jc_reply_bytes`, what follows the name when the value is written as JSON.
    // Without this, or if it fails, the fields are written.
    jc_status (*write_form)(const void *value, jc_reply *reply, void *user);
    // Writes what a save holds of the value, in place of its fields. That also counts in the world's hash and in
    // equality, a handle by where its object is, so `hash` has to leave handles out. It needs `load`.
    jc_status (*save)(const void *value, jc_archive *archive, jc_reply *reply, void *user);
    // Changes a default value to the one that was saved. If it fails or leaves an item unread, that value is dropped
    // and the whole save is refused. It needs `save`.
    jc_status (*load)(void *value, jc_archive *archive, jc_reply *reply, void *user);
    jc_attach attach;
    // It needs `attach`.
    jc_detach detach;
} jc_type;

// `bool`.
#define JC_FIELD_BOOL 1

// `int8_t`.
#define JC_FIELD_I8 2

// `int16_t`.
#define JC_FIELD_I16 3

// `int32_t`.
#define JC_FIELD_I32 4

// `int64_t`.
#define JC_FIELD_I64 5

// `uint8_t`.
#define JC_FIELD_U8 6

// `uint16_t`.
#define JC_FIELD_U16 7

// `uint32_t`.
#define JC_FIELD_U32 8

// `float`.
#define JC_FIELD_F32 9

// `double`.
#define JC_FIELD_F64 10

// `jc_vec2`.
#define JC_FIELD_V2 11

// `jc_vec3`.
#define JC_FIELD_V3 12

// Registers a type, and its form. The destructor runs once the world and the last value of the type are gone.
// `JC_ERROR_INVALID` for a field outside the value, a hook without the one that it needs, or a name that is taken or
// that a file has used already.
jc_status jc_register_type(jc_world *world, const jc_type *description, void *user, jc_destructor destructor);

// The address of the native value at `path`, to read and not to write, until the next call on this world.
// `JC_ERROR_WRONG_KIND` unless it is of the type `type_name`.
jc_status jc_borrow(jc_world *world, jc_handle from, jc_path path, const char *type_name, const void **out);

// The same, to change it until the next call on this world. That counts as a write.
jc_status jc_borrow_mut(jc_world *world, jc_handle from, jc_path path, const char *type_name, void **out);

// ---- Components and cubes -------------------------------------------------------------------------------------------
// A component is an object that is written `{"=": "component FAMILY", …}`, or with a template whose `form` says that.

// A `jc_shape` of `center` and `extent`.
#define JC_SHAPE_BOX 1

// One of `center` and `radius`.
#define JC_SHAPE_SPHERE 2

// What is within `radius` of the eye at `center`, and not wholly outside one of the `planes`.
#define JC_SHAPE_FRUSTUM 3

// A family's grid. Zero in any field but `size` is the default.
typedef struct jc_cubes {
    // `sizeof(jc_cubes)`.
    size_t size;
    // The side of a cube: 16.
    float side;
    // A cube farther than this from every anchor sleeps. By default none ever does.
    float inactive_distance;
    // The distances at which the level of detail goes up by one, in rising order.
    const float *detail_distances;
    size_t detail_count;
    // The member that is a component's place in the world. By default its owner's transform gives that.
    const char *position;
    // The member that is half its size. By default it is a point.
    const char *extent;
} jc_cubes;

// One side of a view. A point `p` is inside where `normal · p + offset` is not negative. All zero cuts nothing off.
typedef struct jc_plane {
    jc_vec3 normal;
    float offset;
} jc_plane;

// What to search with. Touching counts.
typedef struct jc_shape {
    // A `JC_SHAPE_`.
    uint32_t kind;
    jc_vec3 center;
    jc_vec3 extent;
    float radius;
    jc_plane planes[6];
} jc_shape;

// A component that a search has found.
typedef struct jc_found {
    jc_handle component;
    // Its lasting id.
    int64_t id;
    // From the shape's `center` to the nearest point of the component.
    float distance;
    // The level of detail for that, from 0.
    uint32_t detail;
} jc_found;

// A box along the axes: its middle, and half its size.
typedef struct jc_bounds {
    jc_vec3 center;
    jc_vec3 extent;
} jc_bounds;

// The object that holds `component`, as a member or in a list that is one, or none.
jc_status jc_owner(jc_world *world, jc_handle component, jc_handle *out);

// The components of a family that `object` holds, in order. The array is valid until the next `jc_components`.
jc_status jc_components(jc_world *world, jc_handle object, const char *family, const jc_handle **out, size_t *count);

// Gives `object` a copy of the component `source` as its member `id`, in place of any other, and starts that if the
// object is started. `out` may be null.
jc_status jc_add_component(jc_world *world, jc_handle object, const char *id, jc_handle source, jc_handle *out);

// From the space of `object`, or of a component's owner, to the world's: three rows of four, so `out` has room for 12.
jc_status jc_world_matrix(jc_world *world, jc_handle object, float *out);

// Says where a family's components are, how large its cubes are, and when they sleep. Like what is registered, this is
// no part of a save, and has to be the same in each run.
jc_status jc_set_cubes(jc_world *world, const char *family, const jc_cubes *cubes);

// The started components of a family that touch `shape`, asleep or not, the nearest first. The array is valid until the
// next `jc_search`.
jc_status jc_search(jc_world *world,
                    const char *family,
                    const jc_shape *shape,
                    const jc_found **out,
                    size_t *count);

// ---- Queries --------------------------------------------------------------------------------------------------------
// A query is a family, and paths from each of its components: the columns. Running it selects the rows. After a load, a
// reload or a rollback, reading or writing is `JC_ERROR_STALE` until it is run again.

// A flag of `jc_query_new`: leave out the components that are asleep or disabled.
#define JC_ONLY_AWAKE 1

// Chosen members of all the started components of a family.
typedef struct jc_query jc_query;

// A query's rows, in rising order of id. It is valid until that query is next run.
typedef struct jc_rows {
    // The lasting id of each row's component.
    const int64_t *ids;
    const jc_handle *components;
    size_t count;
} jc_rows;

// How a query's rows differ from those of the time before. It is valid until the next `jc_query_changes` of that query.
typedef struct jc_row_changes {
    jc_rows rows;
    // The numbers of the rows that were not there, and of those with another value in any column.
    const size_t *added;
    size_t added_count;
    const size_t *changed;
    size_t changed_count;
    // The lasting ids that have no row any more.
    const int64_t *removed;
    size_t removed_count;
} jc_row_changes;

// The C type of each item in an array of the host's.
typedef uint32_t jc_format;

// `bool`.
#define JC_AS_BOOL 1

// `int32_t`.
#define JC_AS_I32 2

// `int64_t`.
#define JC_AS_I64 3

// `float`.
#define JC_AS_F32 4

// `double`.
#define JC_AS_F64 5

// `jc_vec2`.
#define JC_AS_V2 6

// `jc_vec3`.
#define JC_AS_V3 7

// Makes a query for this world, which the host frees with `jc_query_free`. `&/&/hp` is the `hp` of a component's owner.
jc_status jc_query_new(jc_world *world,
                       const char *family,
                       const char *const *columns,
                       size_t count,
                       uint32_t flags,
                       jc_query **out);

// Frees a query that no call is using, before or after its world. Null is ignored.
void jc_query_free(jc_query *query);

// Selects the rows.
jc_status jc_query_run(jc_world *world, jc_query *query, jc_rows *out);

// Runs the query, and says what has changed since this was last called for it. It compares values, so it sees through a
// rollback or a load, and a write of the same value is no change.
jc_status jc_query_changes(jc_world *world, jc_query *query, jc_row_changes *out);

// Fills an array of `count` items, each `stride` bytes after the last, with a column. A `stride` of 0 is the item's size.
// It only looks, and no lazy copy is made real. If it fails, the rows before the faulty one have been filled.
jc_status jc_query_read(jc_world *world,
                        const jc_query *query,
                        size_t column,
                        jc_format format,
                        void *data,
                        size_t stride,
                        size_t count);

// Writes such an array to a column, as `jc_set` would. A component that has been removed is passed over. If it fails, the
// rows before the faulty one have been written.
jc_status jc_query_write(jc_world *world,
                         const jc_query *query,
                         size_t column,
                         jc_format format,
                         const void *data,
                         size_t stride,
                         size_t count);

// Fills an array of `count` with where each row's component is, as its family's cubes say. Nowhere is NaN.
jc_status jc_query_bounds(jc_world *world, const jc_query *query, jc_bounds *out, size_t count);

// ---- Subsystems -----------------------------------------------------------------------------------------------------
// A subsystem is native code that serves a family of components. It is told who has joined and left before any of its
// hooks runs, so a hook may spawn and destroy. An error in a hook is logged, and the step goes on.

// A component has joined. This may do what a `jc_attach` may, and call `jc_owner`, `jc_components` and
// `jc_world_matrix`. If it fails, the subsystem does without that component.
typedef jc_status (*jc_subsystem_attach)(jc_world *world,
                                         jc_handle component,
                                         jc_why why,
                                         void **data,
                                         jc_reply *reply,
                                         void *user);

// A component, and what `attach` made for it.
typedef struct jc_attached {
    jc_handle component;
    void *data;
} jc_attached;

// What a subsystem's hook is called with. It is valid until that returns. Later versions may add fields at the end.
typedef struct jc_step {
    // The step's length, or 0 for an event.
    double seconds;
    // Those that were awake and enabled when the step began, in rising order of their lasting ids. An event has none.
    const jc_attached *awake;
    size_t awake_count;
    // The type of an event, or null, and its arguments.
    const char *event;
    const jc_value *args;
    size_t arg_count;
} jc_step;

// A subsystem's hook. It may use the world as a word may.
typedef jc_status (*jc_hook)(jc_world *world, const jc_step *step, jc_reply *reply, void *user);

// A subsystem. Any callback may be null.
typedef struct jc_subsystem {
    // `sizeof(jc_subsystem)`.
    size_t size;
    // In each phase, a lower number comes first, and equal ones in the order registered.
    ptrdiff_t order;
    jc_subsystem_attach attach;
    jc_detach detach;
    // In each step of the main timer: before the components' `update` methods, after those, and after the triggers.
    jc_hook pre_update;
    jc_hook update;
    jc_hook post_update;
    // It gets the events of these types that `jc_tell_subsystems` sends.
    jc_hook hear;
    const char *const *events;
    size_t event_count;
} jc_subsystem;

// Has `subsystem` serve the components of `family`, those that are started already too. A family can have several.
// `JC_ERROR_BUSY` inside a callback other than the game loop's.
jc_status jc_register_subsystem(jc_world *world,
                                const char *family,
                                const jc_subsystem *subsystem,
                                void *user,
                                jc_destructor destructor);

// Tells all subsystems now who has joined and left, as the next step would. `JC_ERROR_BUSY` inside a hook of one.
jc_status jc_settle_subsystems(jc_world *world);

// Sends an event to the subsystems that hear its type, once the hook that is running has returned. Only a hook can.
jc_status jc_tell_subsystems(jc_world *world, const char *event, const jc_value *args, size_t count);

// ---- Assets ---------------------------------------------------------------------------------------------------------
// An asset, such as a texture, is loaded once for each name, and is unloaded when its last user goes. A user is a member
// of a started object, written `"=texture orc.png"`, or a `jc_asset` of the host's. Any number of threads and worlds may
// use one `jc_assets` at once.

// One use of an asset, which is the host's to free. It may outlive every world and the `jc_assets`.
typedef struct jc_asset jc_asset;

// Loaders by kind, and all that they have loaded and is still in use.
typedef struct jc_assets jc_assets;

// Why an asset could not be loaded. There may be no world to keep that.
typedef struct jc_asset_error {
    // It ends at a NUL, and is cut short if need be.
    char text[512];
} jc_asset_error;

// Loads `name` and puts the host's own pointer in `*data`, or returns an error and says why in `error`. It runs on the
// thread that first wants the name, and for several names at once. It may load other assets through `assets`, which is
// valid until it returns; a world that has asked is busy. The name comes from the game's files, mods included.
typedef jc_status (*jc_load_asset)(const jc_assets *assets,
                                   const char *name,
                                   void **data,
                                   jc_asset_error *error,
                                   void *user);

// Ends what a load made, exactly once, on the thread that lets go of it last. It may be null.
typedef void (*jc_unload_asset)(void *data, void *user);

// Makes a cache with no loaders. The host frees it with `jc_assets_free`.
jc_status jc_assets_new(jc_assets **out);

// Frees the host's pointer, which no call may be using. Worlds and assets go on working. Null is ignored.
void jc_assets_free(jc_assets *assets);

// Registers the loader of a kind, such as "texture". The destructor runs once the cache, the worlds that use it and its
// assets are all gone. It leaves no message: `JC_ERROR_INVALID` if `kind` has a loader, or cannot name a form.
jc_status jc_assets_register(const jc_assets *assets,
                             const char *kind,
                             jc_load_asset load,
                             jc_unload_asset unload,
                             void *user,
                             jc_destructor destructor);

// Uses an asset, which is loaded now unless it is in use, or is waited for if another thread is loading it. `*data` is
// what its loader made, and lasts until `*out` is freed. On failure, `error` says why, unless it is null.
jc_status jc_assets_load(const jc_assets *assets,
                         const char *kind,
                         const char *name,
                         void **data,
                         jc_asset **out,
                         jc_asset_error *error);

// Makes each kind in `assets` a type of this world, with the field `name`. It has to come before the first read, and can
// be called again for kinds that are added later.
jc_status jc_use_assets(jc_world *world,
                        const jc_assets *assets);

// What the loader made for the member at `path`. It lasts while that member uses it. Unless `keep` is null, `*keep` is a
// use of the host's own, for another thread or for later. `JC_ERROR_NOT_FOUND` if the member's object is not started or
// the name is empty, and the loader's error if that failed. An `attach` hook may call it.
jc_status jc_get_asset(jc_world *world,
                       jc_handle from,
                       jc_path path,
                       void **data,
                       jc_asset **keep);

// Ends one use, on any thread. If it was the last, the asset is unloaded before this returns. Null is ignored.
void jc_asset_free(jc_asset *asset);

// ---- Services -------------------------------------------------------------------------------------------------------
// A locator finds the host's own pointers, such as its audio, by name. Each world has one, which can fall back on the
// application's. Any number of threads may use one at once. Only `jc_world_services` leaves a message.

// A service locator.
typedef struct jc_services jc_services;

// Makes a locator with no services, for the application. The host frees it with `jc_services_free`.
jc_status jc_services_new(jc_services **out);

// A new pointer to the world's locator, which the host frees with `jc_services_free`. An `attach` hook may call it.
jc_status jc_world_services(jc_world *world, jc_services **out);

// Frees the host's pointer, which no call may be using. The services last while a world or another locator can find
// them. Null is ignored.
void jc_services_free(jc_services *services);

// Has `services` find, of what it lacks, what `fallback` or its present fallbacks have, now or later.
jc_status jc_services_fall_back_on(const jc_services *services, const jc_services *fallback);

// Adds a service, in place of any of that name, whose destructor then runs. With `is_null`, it is one that does nothing,
// and is found only where no real one is. If `service` is null, the real one is taken out, and `destructor` is not used.
jc_status jc_services_provide(const jc_services *services,
                              const char *name,
                              bool is_null,
                              void *service,
                              jc_destructor destructor);

// The locator's service, or else its fallback's, or else a null service of either, or else `JC_ERROR_NOT_FOUND`.
// The pointer is valid until that service's destructor runs, so replace none that another thread is using.
jc_status jc_services_get(const jc_services *services, const char *name, void **out);

// ---- Snapshots and the world's hash ---------------------------------------------------------------------------------
// Each call that takes a world is `JC_ERROR_BUSY` inside a callback other than the game loop's.

// The game's state at one moment, in memory, for the world that it was taken from.
typedef struct jc_snapshot jc_snapshot;

// Makes an empty snapshot, which the host frees with `jc_snapshot_free`.
jc_status jc_snapshot_new(jc_snapshot **out);

// Frees a snapshot that no call is using, before or after its world. Null is ignored.
void jc_snapshot_free(jc_snapshot *snapshot);

// Copies the game's state into `snapshot`, in place of what that held, and reuses its buffers.
jc_status jc_snapshot_take(jc_world *world, jc_snapshot *snapshot);

// Puts the game back as it was. Handles and connections go on working wherever their object is there; a handle to an
// object that this undoes is stale for good. `JC_ERROR_STALE` if the snapshot is empty or of another world.
jc_status jc_snapshot_restore(jc_world *world, const jc_snapshot *snapshot);

// A hash of the game's state, the same on every platform. What the host has read or holds makes no difference.
jc_status jc_hash(jc_world *world, uint64_t *out);

// ---- Saves ----------------------------------------------------------------------------------------------------------
// Saving, loading and clearing are `JC_ERROR_BUSY` inside a callback other than the game loop's.

// A flag of `jc_load_options`: drop the spawned objects whose prefab is gone, and report them.
// Without it, such a load or reload is refused.
#define JC_DROP_LOST_OBJECTS 1

// What the host puts in a save's header. Zero in any field but `size` is the default.
typedef struct jc_save_options {
    // `sizeof(jc_save_options)`.
    size_t size;
    const char *title;
    // Bytes of the host's own, such as a thumbnail.
    const void *data;
    size_t data_len;
} jc_save_options;

// How to load or reload. Zero in any field but `size` is the default.
typedef struct jc_load_options {
    // `sizeof(jc_load_options)`.
    size_t size;
    // `JC_DROP_LOST_OBJECTS`, or 0.
    size_t flags;
} jc_load_options;

// What happened to something in a save. Later versions may add kinds.
typedef uint32_t jc_change_kind;

// One line of a report.
typedef struct jc_change {
    // What it happened to, by its path in the save.
    const char *path;
    // Why, and what it was.
    const char *message;
    jc_change_kind kind;
    // Zero.
    uint32_t reserved;
} jc_change;

// All that a load or a reload could not keep as it was. It is valid until the next call that gives one succeeds.
typedef struct jc_report {
    const jc_change *changes;
    size_t count;
} jc_report;

// What a load menu can read of a save. No text in it is null. Later versions may add fields at the end.
typedef struct jc_save_header {
    // The time on the main timer, in seconds.
    double time;
    const char *title;
    const void *data;
    size_t data_len;
    // The game's files, and then each mod.
    const jc_content *const *content;
    size_t content_count;
} jc_save_header;

// A value, an object, a state or a subscription is lost, and the files count in its place.
#define JC_CHANGE_DROPPED 1

// A `_WAS` has carried it over to a new name or path.
#define JC_CHANGE_RENAMED 2

// A waiting method, a job, a task or a posted call cannot go on.
#define JC_CHANGE_ENDED 3

// An item of a list was matched only by its index, and may be the wrong one.
#define JC_CHANGE_GUESSED 4

// The mods or the content's version are not those of the save.
#define JC_CHANGE_CONTENT 5

// The whole game as bytes, which any later version can load, on any platform and under changed files. They are valid
// until the next `jc_save`. `options` may be null. `JC_ERROR_INVALID` if a native value cannot be saved.
jc_status jc_save(jc_world *world, const jc_save_options *options, const void **out, size_t *len);

// The same, to a file. It is written beside `path`, synced and renamed, so a crash leaves the old one or the new one.
// `JC_ERROR_IO` if it cannot be written.
jc_status jc_save_file(jc_world *world, const char *path, const jc_save_options *options);

// Puts the game of a save in the place of the running one, which is not stopped: no `deinit` runs. Handles and
// connections go on working wherever their object is in the save. `options` and `report` may be null.
// A save that is cut short, corrupt, too new or does not fit the files is refused, and the game is as it was.
jc_status jc_load(jc_world *world,
                  const void *data,
                  size_t len,
                  const jc_load_options *options,
                  jc_report *report);

// The same, from a file. `JC_ERROR_IO` if it cannot be read.
jc_status jc_load_file(jc_world *world,
                       const char *path,
                       const jc_load_options *options,
                       jc_report *report);

// What `jc_load` would give for a save: its report, or why it is refused. No script runs, and the game stays as it is.
jc_status jc_check_save(jc_world *world,
                        const void *data,
                        size_t len,
                        const jc_load_options *options,
                        jc_report *report);

// The header of a save, of which only the beginning is needed. It is valid until the next header is read. The world
// only keeps that or the error, so any will do, and its game is not touched.
jc_status jc_read_header(jc_world *world, const void *data, size_t len, const jc_save_header **out);

// The same, from a file. The rest of it is not read, but one that is cut short is refused.
jc_status jc_read_header_file(jc_world *world, const char *path, const jc_save_header **out);

// Forgets the game, ready for `jc_start_game`. What is mounted and registered stays, and no `deinit` runs.
// The random numbers begin again from `seed`.
jc_status jc_clear(jc_world *world, uint64_t seed);

// ---- Reloads --------------------------------------------------------------------------------------------------------
// The game follows the rules of a load, and keeps its handles, connections and tickets. It is all or nothing: an error
// in a changed file, or a new one in any file that is in use, changes nothing. Each such error is logged, and the first
// is returned. Otherwise `ROOT/reloaded` is raised with the path of each file. `options` and `report` may be null.
// Each call is `JC_ERROR_BUSY` inside a callback other than the game loop's.

// What `jc_mount` takes.
typedef struct jc_mounting {
    const jc_source *source;
    void *user;
    jc_destructor destructor;
} jc_mounting;

// Reads these files and folders again, by their paths in the mounts, such as `mobs/orc.json`. They may be new or gone,
// and the empty path stands for all. `JC_ERROR_NOT_FOUND` for a path that no mount has or had.
jc_status jc_reload(jc_world *world,
                    const char *const *paths,
                    size_t count,
                    const jc_load_options *options,
                    jc_report *report);

// Puts these in the place of all that is mounted, as an update or a change of mods does. The destructors of the old
// mounts run if it succeeds, and those of the new ones if it fails.
jc_status jc_remount(jc_world *world,
                     const jc_mounting *mounts,
                     size_t count,
                     const jc_load_options *options,
                     jc_report *report);

// ---- Rollback, recordings and replays -------------------------------------------------------------------------------
// Each call but the three `jc_is_` ones is `JC_ERROR_BUSY` inside a callback other than the game loop's. One recording
// or replay can be on at a time, and starting another is `JC_ERROR_INVALID`.

// Whether the frame that is running has been run before, and was undone by `jc_snapshot_restore`. Between frames, it
// is about the next one. Mute sound and other effects while it is true. It is not game state.
jc_status jc_is_rerun(jc_world *world, bool *out);

// Runs one frame as `jc_frame` does, and again from a snapshot, as a rerun that prints, logs and collects nothing.
// The game goes on from the first run. `JC_ERROR_DIVERGED` if the two differ, with the first path that does.
jc_status jc_sync_test(jc_world *world, double seconds);

// Begins to record the game as it is now, and all that the host does to it from here on. The recording has the game's
// hash after each `hash_every` frames, or with 0 only at its ends. 60 suits most games.
jc_status jc_start_recording(jc_world *world, uint32_t hash_every);

// The recording up to now, which goes on. It is valid until the next `jc_recording`.
// `JC_ERROR_INVALID` if none is on, or if the host has used a value that cannot be recorded.
jc_status jc_recording(jc_world *world, const void **out, size_t *count);

// Writes the same to `file`, which is replaced whole or not at all. `JC_ERROR_IO` if it cannot be.
jc_status jc_write_recording(jc_world *world, const char *file);

// Ends the recording and gives it, valid until the next `jc_stop_recording`. With a null `out` it is dropped.
// It fails where `jc_recording` would, but ends all the same.
jc_status jc_stop_recording(jc_world *world, const void **out, size_t *count);

// Whether a recording is on.
jc_status jc_is_recording(jc_world *world, bool *out);

// Replaces the game with the one that a recording begins with. The world needs the files, limits and registered names
// that the recorded one had. During a replay the host's words, methods and connections are not called, and a call that
// would change the game is `JC_ERROR_INVALID`.
// A recording that is damaged or too new is refused, and leaves the world as it was.
jc_status jc_start_replay(jc_world *world, const void *data, size_t len);

// The same for a recording in a file. `JC_ERROR_IO` if that cannot be read.
jc_status jc_start_replay_file(jc_world *world, const char *file);

// Plays all that the host did before the next recorded frame, and that frame. With no frame left, it plays the rest,
// checks the last hash and gives false. `JC_ERROR_DIVERGED`, naming the frame, if the game does not do what it did.
// Either way the replay is then over.
jc_status jc_replay_frame(jc_world *world, bool *out);

// Ends the replay, if one is on, and leaves the game as it is for the host to go on with.
jc_status jc_stop_replay(jc_world *world);

// Whether a replay is on.
jc_status jc_is_replaying(jc_world *world, bool *out);

// ---- Stores of updates ----------------------------------------------------------------------------------------------
// A store is a folder for a game's signed updates, over the files that came with it. It belongs to no world, and any
// number of threads may use it: each call's `world` only keeps its result or its error. To mount the version in use, set
// the `store` of a `jc_source`.

// Opens the store in `folder`, which need not exist yet, and is for this game alone. The host frees it with
// `jc_store_free`. The version in use is the store's, unless the `shipped` files are as new or newer.
// Their `list` and `read` are called one at a time, on any thread that uses the store or mounts it.
jc_status jc_store_open(jc_world *world,
                        const jc_source *shipped,
                        void *user,
                        jc_destructor destructor,
                        const char *folder,
                        jc_store **out);

// Frees a store that no call is using. What is mounted from it, and an update of it, go on working. Null is ignored.
void jc_store_free(jc_store *store);

// The site's number for the version in use, or 0 for the shipped files.
jc_status jc_store_version(jc_world *world, const jc_store *store, uint64_t *out);

// The bytes of any file of the version in use, such as `art/orc.png`. They are valid until the next `jc_store_read`.
jc_status jc_store_read(jc_world *world, const jc_store *store, const char *path, const void **out, size_t *len);

// Where such a file is on disk, for streaming it. Its name there may be another, with no ending. The text is valid
// until the next `jc_store_locate`. `JC_ERROR_NOT_FOUND` also for a shipped file that the host reads itself.
jc_status jc_store_locate(jc_world *world, const jc_store *store, const char *path, jc_str *out);

// Goes back to the version before the one in use, and from that to the shipped files. `changed`, which may be null, is
// false if it was at those. The next update offers the newest version again. `JC_ERROR_BUSY` while one is under way.
jc_status jc_store_restore_previous(jc_world *world, const jc_store *store, bool *changed);

// ---- Updates --------------------------------------------------------------------------------------------------------
// The library opens no socket. The host asks what to fetch, brings the bytes, and commits when nothing more is wanted.
// An update belongs to one thread at a time, which need not be a world's, and keeps its own last error. After any error
// the store is as it was, and `jc_update_next_request` says where to go on. `JC_ERROR_CONTENT` is a refusal of what the site sent.

// An update under way.
typedef struct jc_update jc_update;

// What an update may be, and ask of a player's machine. Zero in a limit is the default.
typedef struct jc_update_options {
    // `sizeof(jc_update_options)`.
    size_t size;
    // The texts of `.pub` files. Any one of these keys has to have signed it.
    const char *const *keys;
    size_t key_count;
    // The size of one file: 256 MiB.
    size_t file_bytes;
    // The size of all that it unpacks: 4 GiB.
    uint64_t total_bytes;
} jc_update_options;

// A file for the host to fetch. Later versions may add fields at the end.
typedef struct jc_update_request {
    // Where to begin, since the bytes before are here already.
    uint64_t offset;
    // Its whole size. Only the first file has 0, and only that one ever changes, so no cache should keep it long.
    uint64_t size;
    // Its path in the site. It has only letters, digits, `.` and `/`.
    const char *path;
} jc_update_request;

// How far an update has got.
typedef struct jc_progress {
    // `sizeof(jc_progress)`, which the host sets.
    size_t size;
    // Zero.
    size_t reserved;
    // The site's newest version, or 0 until the first file has arrived.
    uint64_t version;
    // The bytes of content that are here, from an earlier run too.
    uint64_t received;
    // All that are needed. It is 0 until that is known, which is before any of them is asked for.
    uint64_t total;
} jc_progress;

// Begins an update, or takes up one that was interrupted. The host frees it with `jc_update_free`.
// `JC_ERROR_BUSY` while another of that store is under way, in any process.
jc_status jc_update_begin(jc_world *world,
                          const jc_store *store,
                          const jc_update_options *options,
                          jc_update **out);

// Frees an update, before or after its store. What has arrived is kept for the next one. Null is ignored.
void jc_update_free(jc_update *update);

// Why the last call on this update that failed did so, or null. It is valid until another fails or the update is freed.
const jc_message *jc_update_last_error(const jc_update *update);

// What to fetch now, or null once all is here. It is valid until the next `jc_update_next_request`.
// A transfer that is under way is given up, and what it brought is kept.
jc_status jc_update_next_request(jc_update *update, const jc_update_request **out);

// Takes the next bytes of the file that was asked for.
jc_status jc_update_receive(jc_update *update, const void *data, size_t len);

// Says that the file has ended, and has it checked. `JC_ERROR_IO` if it is cut short.
jc_status jc_update_end_request(jc_update *update);

// How far it has got.
jc_status jc_update_progress(jc_update *update, jc_progress *out);

// Unpacks and checks the new version, and then switches the store to it in one step. `changed`, which may be null, is
// false if it was in use already. A running world switches at `jc_remount`. This ends the update, even if it fails.
jc_status jc_update_commit(jc_update *update, bool *changed);

// ---- Other threads --------------------------------------------------------------------------------------------------

// Posts calls to a world. Any number of threads may use one at once.
typedef struct jc_sender jc_sender;

// Makes a sender, on the world's thread. The host frees it with `jc_sender_free`.
jc_status jc_sender_new(jc_world *world, jc_sender **out);

// Frees a sender that no thread is using, before or after its world. Null is ignored.
void jc_sender_free(jc_sender *sender);

// Posts a call, to be made at the start of the world's next frame. `path` starts at `from`, or at `ROOT` if that is
// none, and cannot be a key. The hooks of a native value among the arguments run on this thread.
//
// It never waits for the world, and leaves no message: `JC_ERROR_LIMIT` if the inbox is full, and `JC_ERROR_STALE` if
// the world is gone. An error in the call itself goes to the world's log.
jc_status jc_sender_post(const jc_sender *sender,
                         jc_handle from,
                         jc_path path,
                         const jc_value *args,
                         size_t count);

// ---- Input ----------------------------------------------------------------------------------------------------------

// An input that is held.
typedef struct jc_held {
    double value;
    const char *name;
} jc_held;

// Tells the game that an input, such as "key/space" or "pad/left_x", now has `value`: 1 for pressed, 0 for released,
// or an analogue reading. The commands that `input` components bind to it are called at once. `is_bound` may be null,
// and says whether an enabled command listens to it. A faulty binding, or an error in a command, goes to the log.
// `JC_ERROR_BUSY` where `jc_frame` is.
jc_status jc_input(jc_world *world, const char *name, double value, bool *is_bound);

// Says that just these inputs are held now. A load or a rewind brings back those of its own time, so call this after
// one. Only `change` commands hear of it. `JC_ERROR_BUSY` where `jc_frame` is.
jc_status jc_hold_inputs(jc_world *world, const jc_held *inputs, size_t count);

// Lets go of every input that is held, as for a window that has lost the focus.
// `change` commands are told 0, and no `release` command is called. `JC_ERROR_BUSY` where `jc_frame` is.
jc_status jc_release_inputs(jc_world *world);

// ---- Published frames -----------------------------------------------------------------------------------------------
// A frame is what one whole step of a scene left, and never changes. Any number of threads may read one at once. These
// functions never wait for a step, and leave no message: `JC_ERROR_NOT_FOUND` for a family or a column that is not
// published, `JC_ERROR_WRONG_KIND` if `kind` is not the column's, and `JC_ERROR_LIMIT` if `capacity` is too small.
// A column of `JC_BOOL`, `JC_INT`, `JC_FLOAT`, `JC_V2` or `JC_V3` is an array of `bool`, `int64_t`, `double`,
// `jc_vec2` or `jc_vec3`.

// Reads a scene's frames. It belongs to one thread at a time, such as the one that an engine has to render on.
typedef struct jc_viewer jc_viewer;

// A frame, at a moment. It and all that comes from it are valid until its viewer reads again or is freed, or until the
// callback that was given it returns.
typedef struct jc_sight {
    // The library's own.
    const void *frame;
    // How many steps the scene had run.
    uint64_t step;
    // The main timer's `now`.
    double time;
    // Where to interpolate, from 0 for the previous step to 1 for this one: the part of a step that has passed since.
    // A controller's is 1. The host may change it.
    double alpha;
} jc_sight;

// A row that a view can see.
typedef struct jc_visible {
    // Its index in the ids and the columns.
    uint64_t row;
    // Where it is at the sight's `alpha`.
    jc_bounds bounds;
    // How far it is from the shape's middle or eye.
    float distance;
    // The family's level of detail at that distance.
    uint32_t detail;
} jc_visible;

// Gives the latest frame. Once the scene has stopped or is gone, that is its last.
jc_status jc_viewer_read(jc_viewer *viewer, jc_sight *out);

// Frees a viewer, before or after its scene. Null is ignored.
void jc_viewer_free(jc_viewer *viewer);

// A family's rows: how many, their lasting ids in rising order, and for each the three numbers of the cube that its
// middle is in. `ids` and `cubes` may be null.
jc_status jc_sight_rows(const jc_sight *sight,
                        const char *family,
                        const int64_t **ids,
                        const int32_t **cubes,
                        size_t *count);

// A column, by its place among those published, a step earlier and now. Either output may be null.
// A row that is new has its current value in both, as all have after a load or a rollback.
jc_status jc_sight_column(const jc_sight *sight,
                          const char *family,
                          size_t column,
                          jc_kind kind,
                          const void **previous,
                          const void **current);

// Fills `out`, which has room for `capacity` items, with a column at the sight's `alpha`. Bools and ints are the
// current ones.
jc_status jc_sight_interpolate(const jc_sight *sight,
                               const char *family,
                               size_t column,
                               jc_kind kind,
                               void *out,
                               size_t capacity);

// Fills `out` with the rows that touch `shape` at the sight's `alpha`, in order, and gives how many. `capacity` has to
// be at least the number of all the family's rows.
jc_status jc_sight_visible(const jc_sight *sight,
                           const char *family,
                           const jc_shape *shape,
                           jc_visible *out,
                           size_t capacity,
                           size_t *count);

// ---- Controllers ----------------------------------------------------------------------------------------------------
// A controller is one source of commands for a scene. They are carried out at the start of `step`, which counts from
// 1, or with 0 of the next: by source, in the order in which the scene made its controllers, and then in the order
// sent.
//
// Any number of threads may use one at once. Sending never waits for a step, and leaves no message: `JC_ERROR_LIMIT`
// if the queue is full, and `JC_ERROR_STALE` if that step has begun or the scene is gone. An error in the command
// itself goes to the world's log.

// Sends commands to a scene.
typedef struct jc_controller jc_controller;

// Sends what `jc_input` takes.
jc_status jc_controller_input(const jc_controller *controller, uint64_t step, const char *name, double value);

// Sends a `jc_release_inputs`.
jc_status jc_controller_release_inputs(const jc_controller *controller, uint64_t step);

// Sends a call. `path` starts at `from`, or at `ROOT` if that is none, and cannot be a key. The hooks of a native
// value among the arguments run on this thread.
jc_status jc_controller_call(const jc_controller *controller,
                             uint64_t step,
                             jc_handle from,
                             jc_path path,
                             const jc_value *args,
                             size_t count);

// The same from the object with a lasting id, such as a row of a frame. If that has been removed by then, the call is
// dropped.
jc_status jc_controller_call_id(const jc_controller *controller,
                                uint64_t step,
                                int64_t id,
                                jc_path path,
                                const jc_value *args,
                                size_t count);

// Frees a controller from `jc_scene_controller` that no thread is using, before or after its scene. Null is ignored.
void jc_controller_free(jc_controller *controller);

// ---- Scenes ---------------------------------------------------------------------------------------------------------
// A scene runs a world in fixed steps, with controllers that send it commands and views that read its frames: each on
// a thread of its own, or all on the host's. Any number of scenes can run at once, each with its own world.
//
// While a scene has a world, the host may use that `jc_world` only inside the world's callbacks, which run on the
// model's thread, and in a `jc_scene_visitor`. A scene belongs to one thread at a time, and keeps its own last error.
// Inside a callback that one of these functions runs, the scene is busy. The first callback that fails, or a panic,
// stops it.

// A world with controllers and views around it.
typedef struct jc_scene jc_scene;

// How a scene keeps time. Zero in any field but `size` is the default.
typedef struct jc_scene_options {
    // `sizeof(jc_scene_options)`.
    size_t size;
    // In place of the system's. All the scene's threads and viewers call it, at the same time.
    const jc_clock *clock;
    // The model's steps a second: 60.
    double rate;
    // How many steps a model that is late makes up for: 8. The game loses the time beyond.
    uint32_t max_steps;
    // How many commands can be waiting: 4096.
    uint32_t queue;
} jc_scene_options;

// A member to publish.
typedef struct jc_column {
    // From the component.
    const char *path;
    // `JC_BOOL`, `JC_INT`, `JC_FLOAT`, `JC_V2` or `JC_V3`.
    jc_kind kind;
} jc_column;

// Is given the world at the end of a step, with its number, and may do all that a host can but free it.
typedef jc_status (*jc_scene_hook)(jc_world *world, uint64_t step, void *user);

// One turn of a controller, or of a view, for which `controller` is null. It must not use the world.
typedef jc_status (*jc_scene_part)(const jc_sight *sight, const jc_controller *controller, void *user);

// Is given the world between two steps, and may do all that a host can but free it.
typedef jc_status (*jc_scene_visitor)(jc_world *world, void *user);

// How the model, a controller or a view has spent its time, in seconds of the scene's clock.
typedef struct jc_timing {
    // How often it has run.
    uint64_t turns;
    // How many turns it has left out because it was late.
    uint64_t skipped;
    // All its turns together. Sleeping is not counted.
    double busy;
    double last;
    double longest;
    // The model's is "model".
    const char *name;
} jc_timing;

// Makes a scene, which has `world` until the host frees it with `jc_scene_free`. Nothing runs yet. `options` may be
// null. `user` and `destructor` are its clock's. An error is left on the world: `JC_ERROR_BUSY` inside any callback.
jc_status jc_scene_new(jc_world *world,
                       const jc_scene_options *options,
                       void *user,
                       jc_destructor destructor,
                       jc_scene **out);

// Stops and frees a scene, and runs the destructors of its callbacks. Its `jc_world` is then the host's again, and is
// poisoned if a panic happened in it. Inside any of the scene's callbacks it is `JC_ERROR_BUSY`, and the scene stays.
jc_status jc_scene_free(jc_scene *scene);

// Why the last call on this scene that failed did so; null if none has, or if `scene` is null or busy.
// It is valid until another fails or the scene is freed.
const jc_message *jc_scene_last_error(jc_scene *scene);

// Has each frame hold the ids, bounds and cubes of a family, and these of its members, beginning with one now.
// A component that has no such member fails this call, or the step in which it appears.
jc_status jc_scene_publish(jc_scene *scene, const char *family, const jc_column *columns, size_t count);

// Has `hook` called on the model's thread at the end of each step, before its frame is published.
jc_status jc_scene_after_step(jc_scene *scene, jc_scene_hook hook, void *user, jc_destructor destructor);

// Has `part` called `rate` times a second with the latest frame, to send commands as a new source. With a rate of 0
// its thread never sleeps. If the scene is running, it begins at once.
jc_status jc_scene_add_controller(jc_scene *scene,
                                  const char *name,
                                  double rate,
                                  jc_scene_part part,
                                  void *user,
                                  jc_destructor destructor);

// The same for a view. A rate of 0 suits one that waits for the display.
jc_status jc_scene_add_view(jc_scene *scene,
                            const char *name,
                            double rate,
                            jc_scene_part part,
                            void *user,
                            jc_destructor destructor);

// Makes a new source of commands, for a thread of the host's. The host frees it with `jc_controller_free`.
jc_status jc_scene_controller(jc_scene *scene, jc_controller **out);

// Makes a new reader of frames, for a thread of the host's. The host frees it with `jc_viewer_free`.
jc_status jc_scene_viewer(jc_scene *scene, jc_viewer **out);

// Starts a thread for the model, and one for each controller and view.
jc_status jc_scene_start(jc_scene *scene);

// The same for just `steps` steps. It returns when they are done, as `jc_scene_stop` does.
jc_status jc_scene_run(jc_scene *scene, uint64_t steps);

// Whether its threads are running. If they have stopped by themselves, `jc_scene_stop` says why.
jc_status jc_scene_is_running(jc_scene *scene, bool *out);

// Stops the threads, if there are any, and waits for the turns that are under way. It fails with what stopped them
// earlier, if something did. The scene can be started again.
jc_status jc_scene_stop(jc_scene *scene);

// In place of threads: lets `seconds` pass, and runs the controllers, steps and views that have come due.
jc_status jc_scene_advance(jc_scene *scene, double seconds);

// Calls `visitor` now, on this thread, between two steps: to save, load, reload or anything else. The model waits
// meanwhile, and views go on. If it fails, so does this call, and the scene goes on.
jc_status jc_scene_with_world(jc_scene *scene, jc_scene_visitor visitor, void *user);

// The model's timing, and then those of the other parts in the order added. It never waits for a turn.
// The array is valid until the next `jc_scene_timings`, or until the scene is freed.
jc_status jc_scene_timings(jc_scene *scene, const jc_timing *const **out, size_t *count);

// ---- Profiling ------------------------------------------------------------------------------------------------------

// What sort of work a zone is. A later version may add more.
typedef uint32_t jc_zone_kind;

// A place whose work a profiler can time. The same place has the same address each time, so that can be a key. It and
// its texts are valid until the profiler's destructor has run.
typedef struct jc_zone {
    const char *name;
    // The file in which it is written, as messages call it, or empty.
    const char *file;
    // From 1, or 0.
    uint32_t line;
    jc_zone_kind kind;
} jc_zone;

// A zone begins. The world is busy.
typedef void (*jc_zone_begin)(const jc_zone *zone, void *user);

// The innermost zone ends, on the thread where it began. The world is busy.
typedef void (*jc_zone_end)(void *user);

// What `jc_memory` is made of, in bytes.
typedef struct jc_memory_report {
    // `sizeof(jc_memory_report)`, which the host sets.
    size_t size;
    // What `jc_memory` gives.
    size_t total;
    // The files that have been read: their text, their definitions and their compiled methods.
    size_t definitions;
    // Live objects and their values, subscriptions, waits, timers and components.
    size_t game;
} jc_memory_report;

// One frame, named `frame`.
#define JC_ZONE_FRAME 0

// A part of a frame: `input`, `inbox`, `timers`, `waits`, `tick`, `components`, `triggers`, `posted` or `tasks`.
#define JC_ZONE_PHASE 1

// A method, from where it begins or goes on to where it ends or waits.
#define JC_ZONE_METHOD 2

// One slice of a background task, named after the member at which the task is written.
#define JC_ZONE_TASK 3

// One hook of a subsystem, named after its family.
#define JC_ZONE_SUBSYSTEM 4

// Reading and parsing a file, named by its path in its mount.
#define JC_ZONE_FILE 5

// Work on the whole game: `save`, `load`, `reload`, `snapshot`, `restore` or `hash`.
#define JC_ZONE_SAVE 6

// Has `begin` and `end` called around each zone, in place of an earlier profiler. It makes no difference to the game.
// With both null there is none, and the destructor runs at once; with only one null it is `JC_ERROR_INVALID`.
//
// Zones nest, and each one ends before the call that began it returns, also if a method fails or waits. If the profiler
// is changed inside a callback, the zones that are open still end with the old one.
jc_status jc_on_zone(jc_world *world, jc_zone_begin begin, jc_zone_end end, void *user, jc_destructor destructor);

// Fills as much of `out` as its `size` says; a field that this version lacks becomes 0. It is quick enough to ask on
// every frame. `JC_ERROR_INVALID` if `size` is not set.
jc_status jc_memory_use(jc_world *world, jc_memory_report *out);

// ---- The manifest, explanations and the watcher ---------------------------------------------------------------------

// A flag of `jc_explain`: give JSON for a tool, in place of a table for people.
#define JC_EXPLAIN_JSON 1

// What a name that is given to `jc_declare` is the name of.
typedef uint32_t jc_declared;

// An event that the host raises, or a method that it calls.
#define JC_DECLARED_EVENT 1

// A member that the host adds to objects, or in which it puts objects of its own.
#define JC_DECLARED_MEMBER 2

// A family of components that the host queries or searches. One with a subsystem, cubes or a template is known.
#define JC_DECLARED_FAMILY 3

// Tells `jc_check`, and the manifest, of something that the host does, so that the files which rely on it
// draw no warning. It changes nothing else.
jc_status jc_declare(jc_world *world, jc_declared what, const char *name);

// The host's words, native methods, forms, templates and types, the events it is connected to, the families it
// serves and what it has declared, as JSON that is valid until the next `jc_manifest`. Written to a file, it lets
// `jctool --host FILE` check the game and its saves. The same registrations give the same text.
jc_status jc_manifest(jc_world *world, jc_str *out);

// Why the value at `path` is what it is, as `jctool explain` prints it: each layer, mod and write that made it, with
// its place. The text is valid until the next `jc_explain`. `flags` is 0 or `JC_EXPLAIN_JSON`. A member that is
// faulty, unset or deleted is explained too, and one that never was is `JC_ERROR_NOT_FOUND`. The game and its hash
// stay as they are.
jc_status jc_explain(jc_world *world, jc_handle from, jc_path path, uint32_t flags, jc_str *out);

// Turns the watcher on or off. While it is on, a frame begins with a reload of the files that have been edited in the
// mounted folders, once nothing has changed for a tenth of a second. The report goes to the log as warnings. A refusal
// goes there as an error, and those files are tried again with the next change. Turn it on before the game starts.
// It runs a thread, which calls nothing of the host's. `JC_ERROR_IO` if the system will not watch a folder, and
// `JC_ERROR_INVALID` if the library was built without the feature `watch`.
jc_status jc_watch(jc_world *world, bool on);

// ---- The inspector --------------------------------------------------------------------------------------------------
// From its first use until `jc_stop_inspecting`, the world keeps a history to rewind to, recent events and the times of
// its frames. That takes time and memory, but the game goes the same way.

// Serves the inspector's page on this `port` of 127.0.0.1, or on any free one for 0. `address` is what to open in a
// browser, and is valid until the next `jc_serve_inspector`. It has a secret token in it: whoever has that can change the
// game. Requests are answered at the start of each frame. The server runs a thread, which calls nothing of the host's.
// `JC_ERROR_IO` if the port is taken, and `JC_ERROR_INVALID` if the library was built without the feature `inspector`.
jc_status jc_serve_inspector(jc_world *world,
                             uint16_t port,
                             jc_str *address);

// Answers a request of `len` bytes of JSON, for a host that carries them over a transport of its own. Every build has this.
// `reply` is valid until the next `jc_inspect`. A request that fails gives `JC_OK`, and a reply that says why.
jc_status jc_inspect(jc_world *world,
                     const char *request,
                     size_t len,
                     jc_str *reply);

// Whether the inspector has paused the game, so that the last frame did nothing. A host that has a simulation of its own
// skips that too, and goes on calling `jc_frame` and drawing.
jc_status jc_is_halted(jc_world *world,
                       bool *out);

// Closes the inspector's server, frees its history, and lets a game that it has paused go on.
jc_status jc_stop_inspecting(jc_world *world);

// ---- Shorthands: values ---------------------------------------------------------------------------------------------
// None of these copies what it points at.

// No handle.
static inline jc_handle jc_none(void) { jc_handle h = {0}; return h; }
// Text that ends at a NUL.
static inline jc_str jc_text(const char *text) { jc_str s = {text, text ? strlen(text) : 0}; return s; }

static inline jc_value jc_null(void) { jc_value v; memset(&v, 0, sizeof v); return v; }
static inline jc_value jc_bool(bool b) { jc_value v = jc_null(); v.kind = JC_BOOL; v.as.boolean = b; return v; }
static inline jc_value jc_int(int64_t i) { jc_value v = jc_null(); v.kind = JC_INT; v.as.integer = i; return v; }
static inline jc_value jc_float(double f) { jc_value v = jc_null(); v.kind = JC_FLOAT; v.as.number = f; return v; }
static inline jc_value jc_ref(jc_handle h) { jc_value v = jc_null(); v.kind = JC_HANDLE; v.as.handle = h; return v; }
static inline jc_value jc_strong(jc_handle h) { jc_value v = jc_ref(h); v.kind = JC_STRONG; return v; }

static inline jc_value jc_string_n(const char *data, size_t len) {
    jc_value v = jc_null(); v.kind = JC_STRING; v.as.string.data = data; v.as.string.len = len; return v;
}
static inline jc_value jc_string(const char *text) { return jc_string_n(text, jc_text(text).len); }
static inline jc_value jc_v2(float x, float y) {
    jc_value v = jc_null(); v.kind = JC_V2; v.as.v2.x = x; v.as.v2.y = y; return v;
}
static inline jc_value jc_v3(float x, float y, float z) {
    jc_value v = jc_null(); v.kind = JC_V3; v.as.v3.x = x; v.as.v3.y = y; v.as.v3.z = z; return v;
}
static inline jc_value jc_list(const jc_value *items, size_t count) {
    jc_value v = jc_null(); v.kind = JC_LIST; v.as.list.items = items; v.as.list.count = count; return v;
}
static inline jc_value jc_object(const jc_member *members, size_t count) {
    jc_value v = jc_null(); v.kind = JC_OBJECT; v.as.object.members = members; v.as.object.count = count; return v;
}
static inline jc_value jc_native(const char *type_name, const void *data) {
    jc_value v = jc_null(); v.kind = JC_NATIVE; v.as.native.type_name = type_name; v.as.native.data = data; return v;
}

// ---- Shorthands: paths ----------------------------------------------------------------------------------------------

static inline jc_path jc_here(void) { jc_path p; memset(&p, 0, sizeof p); return p; }
// Text of 4 GiB or more is refused, as null is.
static inline jc_path jc_at_n(const char *text, size_t len) {
    jc_path p = jc_here(); p.kind = JC_PATH_TEXT; p.len = len & UINT32_MAX; p.as.text = p.len == len ? text : NULL;
    return p;
}
static inline jc_path jc_at(const char *text) { return jc_at_n(text, jc_text(text).len); }
static inline jc_path jc_at_compiled(const jc_compiled_path *compiled) {
    jc_path p = jc_here(); p.kind = JC_PATH_COMPILED; p.as.compiled = compiled; return p;
}
static inline jc_path jc_at_key(uint64_t key) { jc_path p = jc_here(); p.kind = JC_PATH_KEY; p.as.key = key; return p; }
static inline jc_path jc_at_index(size_t i) { jc_path p = jc_here(); p.kind = JC_PATH_INDEX; p.as.index = i; return p; }

// ---- Shorthands: mounts ---------------------------------------------------------------------------------------------

// `jc_mount` for a folder on disk.
static inline jc_status jc_mount_folder(jc_world *world, const char *folder) {
    jc_source source;
    memset(&source, 0, sizeof source);
    source.size = sizeof source;
    source.folder = folder;
    return jc_mount(world, &source, NULL, NULL);
}

// `jc_mount` for one file in memory, such as "main.json".
static inline jc_status jc_mount_text(jc_world *world, const char *path, const char *text) {
    jc_file file = {path, jc_text(text)};
    jc_source source;
    memset(&source, 0, sizeof source);
    source.size = sizeof source;
    source.texts = &file;
    source.text_count = 1;
    return jc_mount(world, &source, NULL, NULL);
}

#ifdef __cplusplus
}
#endif

#endif
