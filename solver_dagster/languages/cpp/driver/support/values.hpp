// Arguments and answers in LeetCode's JSON notation.
#ifndef SUPPORT_VALUES_HPP
#define SUPPORT_VALUES_HPP

#include "leetcode.hpp"

namespace judge_support {

// Reads well-formed JSON, so it can pass over commas as it does over spaces.
struct Reader {
    string_view rest;

    template <class T>
    T read();
    bool take(string_view word);
    string_view word();
};

struct Writer {
    string text;

    template <class T>
    void write(const T& value);
    void word(string_view word);
    void close();
};

// The node itself, not a copy: solutions compare these by address.
TreeNode* find_node(TreeNode* root, int value);
void write_node(Writer& output, TreeNode* node);

// The part of a changed argument that counts, where the solution returns its length.
template <class T>
vector<T> first_k(const vector<T>& items, int length) {
    if (length < 0 || length > ssize(items))
        throw length_error("the returned length is impossible");
    return {items.begin(), items.begin() + length};
}

// Any other `T` is a vector.
template <class T>
T Reader::read() {
    T items;
    for (take("["); !take("]");) items.push_back(read<typename T::value_type>());
    return T(items);  // A copy has no spare room, in which a wrong index would go unseen.
}

template <class T>
void Writer::write(const T& items) {
    word("[");
    for (const auto& item : items) write<typename T::value_type>(item);
    close();
}

// The library holds these, which spares each solution the time to compile them.
#define JUDGE_VALUES(EACH)                                                                        \
    EACH(int)                                                                                     \
    EACH(long long) EACH(uint32_t) EACH(uint64_t) EACH(double) EACH(bool) EACH(char) EACH(string) \
        EACH(ListNode*) EACH(TreeNode*)
#define JUDGE_VECTORS(EACH)                                                            \
    EACH(vector<int>)                                                                  \
    EACH(vector<long long>) EACH(vector<bool>) EACH(vector<char>) EACH(vector<string>) \
        EACH(vector<vector<int>>) EACH(vector<vector<char>>) EACH(vector<vector<string>>)
#define JUDGE_VALUE(T)   \
    template <>          \
    T Reader::read<T>(); \
    template <>          \
    void Writer::write<T>(T const&);
#define JUDGE_VECTOR(T)                  \
    extern template T Reader::read<T>(); \
    extern template void Writer::write<T>(T const&);
JUDGE_VALUES(JUDGE_VALUE)
JUDGE_VECTORS(JUDGE_VECTOR)

// Calls the solution on one case's arguments. `lap` is called just before and just after it runs.
void call(Reader& input, Writer& output, void lap());

// Runs tests, and prints a line for each.
struct Tests {
    bool is_design;
    int failures = 0;

    // All but `name` are JSON. An expected `null` stands for any answer, also for one call.
    void operator()(const char* name, const char* arguments, const char* expected,
                    const char* unordered_depths = "[]");
};

}  // namespace judge_support

#endif
