// A family of components whose members are those of a struct. It gives the files a form of that name, with the
// struct's defaults, and gives the host an array of those that are started and enabled.
#pragma once

#include <functional>
#include <jc.hpp>
#include <string>
#include <vector>

template <class T> class Family {
public:
    // `fields` are names and members in turn: `"pos", &T::pos`. A path such as `&/&/pos` is read, and has no default.
    template <class... Fields> Family(jc::World &world, const std::string &name, Fields... fields) {
        jc::Template form = jc::Template::component(name);
        std::vector<std::string> columns;
        add(form, columns, fields...);
        world.register_template(name, form);
        query = world.query(name, columns, /* only_awake */ true);
    }

    std::vector<T> read() {
        std::vector<T> rows(query.run());
        for (const auto &reader : readers) reader(query, rows);
        return rows;
    }

    jc::Query query;

private:
    void add(jc::Template &, std::vector<std::string> &) {}

    template <class Field, class Base, class... Rest>
    void add(jc::Template &form, std::vector<std::string> &columns, std::string path, Field Base::*field,
             Rest... rest) {
        Field T::*member = field;
        if (path[0] != '&') form.value(path, T().*member);
        readers.push_back([=, column = columns.size()](jc::Query &query, std::vector<T> &rows) {
            if constexpr (std::is_same_v<Field, std::string>) {
                for (size_t row = 0; row < rows.size(); row++) rows[row].*member = query.component(row)[path];
            } else {
                query.read(column, rows, member);
            }
        });
        columns.push_back(path);
        add(form, columns, rest...);
    }

    std::vector<std::function<void(jc::Query &, std::vector<T> &)>> readers;
};
