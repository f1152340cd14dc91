#include "values.hpp"

namespace judge_support {
namespace {

constexpr size_t MOST_NODES = 2'000'000;
constexpr double TOLERANCE = 1e-5;

using Utf16 = codecvt<char16_t, char8_t, mbstate_t>;

string utf8(u16string_view units) {
    u8string bytes(3 * units.size(), 0);
    mbstate_t state{};
    const char16_t* read;
    char8_t* written;
    use_facet<Utf16>(locale::classic())
        .out(state, units.begin(), units.end(), read, bytes.data(), bytes.data() + bytes.size(),
             written);
    return {bytes.data(), written};
}

bool is_utf8(const string& text) {
    auto bytes = reinterpret_cast<const char8_t*>(text.data());
    mbstate_t state{};
    auto& facet = use_facet<Utf16>(locale::classic());
    return facet.length(state, bytes, bytes + text.size(), 2 * text.size()) == ssize(text);
}

template <class T>
T number(string_view digits) {
    T value{};
    from_chars(digits.begin(), digits.end(), value);
    return value;
}

void refuse_cycle(size_t nodes) {
    if (nodes > MOST_NODES) throw length_error("the nodes of the answer form a cycle");
}

// Every node, and every gap below one.
vector<TreeNode*> level_order(TreeNode* root) {
    vector<TreeNode*> places{root};
    for (size_t at = 0; at < places.size(); refuse_cycle(++at)) {
        if (auto node = places[at]) places.insert(places.end(), {node->left, node->right});
    }
    return places;
}

}  // namespace

bool Reader::take(string_view word) {
    while (rest.starts_with(',') || rest.starts_with(' ')) rest.remove_prefix(1);
    if (!rest.starts_with(word)) return false;
    rest.remove_prefix(word.size());
    return true;
}

string_view Reader::word() {
    take("");
    size_t size = 0;
    while (size < rest.size() && rest[size] != ',' && rest[size] != ']') ++size;
    return exchange(rest, rest.substr(size)).substr(0, size);
}

void Writer::word(string_view word) {
    if (!text.empty() && text.back() != '[') text += ',';
    text += word;
}

void Writer::close() {
    text += ']';
}

#define INTEGER(T)                          \
    template <>                             \
    T Reader::read<T>() {                   \
        return number<T>(word());           \
    }                                       \
    template <>                             \
    void Writer::write<T>(const T& value) { \
        word(to_string(value));             \
    }
INTEGER(int)
INTEGER(long long)
INTEGER(uint32_t)
INTEGER(uint64_t)

template <>
double Reader::read<double>() {
    return number<double>(word());
}

// JSON has no NaN or infinity. As strings they can be shown, and they match no number.
template <>
void Writer::write<double>(const double& value) {
    char room[32];
    string digits(room, to_chars(room, end(room), value).ptr);
    if (!isfinite(value)) return write(digits);
    word(digits.find_first_of(".e") == string::npos ? digits + ".0" : digits);
}

template <>
bool Reader::read<bool>() {
    return word() == "true";
}

template <>
void Writer::write<bool>(const bool& value) {
    word(value ? "true" : "false");
}

template <>
string Reader::read<string>() {
    string value;
    for (take("\""); rest.at(0) != '"';) {
        u16string units;
        for (; rest.starts_with("\\u"); rest.remove_prefix(6)) {
            units += stoi(string(rest.substr(2, 4)), nullptr, 16);
        }
        if (!units.empty()) {
            value += utf8(units);
        } else if (rest[0] == '\\') {
            value += "\"\\/\b\f\n\r\t"["\"\\/bfnrt"sv.find(rest[1])];
            rest.remove_prefix(2);
        } else {
            value += exchange(rest, rest.substr(1))[0];
        }
    }
    take("\"");
    return string(value);
}

// Bytes that are not UTF-8 are written as Latin-1, so that they make a wrong answer to look at.
template <>
void Writer::write<string>(const string& value) {
    bool is_valid = is_utf8(value);
    word("\"");
    for (unsigned char byte : value) {
        if (byte < ' ' || byte == '"' || byte == '\\' || (byte > 127 && !is_valid)) {
            char escape[7];
            snprintf(escape, sizeof escape, "\\u%04x", byte);
            text += escape;
        } else {
            text += byte;
        }
    }
    text += '"';
}

template <>
char Reader::read<char>() {
    auto text = read<string>();
    if (text.size() != 1) throw length_error("a char of C++ cannot hold " + text);
    return text[0];
}

template <>
void Writer::write<char>(const char& value) {
    write(string(1, value));
}

// Nodes are never freed, since a solution may have deleted some or kept them.
template <>
ListNode* Reader::read<ListNode*>() {
    ListNode before, *last = &before;
    for (take("["); !take("]");) last = last->next = new ListNode(read<int>());
    return before.next;
}

template <>
void Writer::write<ListNode*>(ListNode* const& head) {
    word("[");
    size_t nodes = 0;
    for (auto node = head; node; node = node->next, refuse_cycle(++nodes)) write(node->val);
    close();
}

template <>
TreeNode* Reader::read<TreeNode*>() {
    TreeNode* root = nullptr;
    queue<TreeNode**> places({&root});
    for (take("["); !take("]");) {
        auto node = take("null") ? nullptr : new TreeNode(read<int>());
        if (places.empty()) continue;
        *places.front() = node;
        places.pop();
        if (node) places.push(&node->left), places.push(&node->right);
    }
    return root;
}

template <>
void Writer::write<TreeNode*>(TreeNode* const& root) {
    auto places = level_order(root);
    while (!places.empty() && !places.back()) places.pop_back();
    word("[");
    for (auto node : places) write_node(*this, node);
    close();
}

TreeNode* find_node(TreeNode* root, int value) {
    for (auto node : level_order(root)) {
        if (node && node->val == value) return node;
    }
    return nullptr;
}

void write_node(Writer& output, TreeNode* node) {
    node ? output.write(node->val) : output.word("null");
}

#define INSTANTIATE(T)            \
    template T Reader::read<T>(); \
    template void Writer::write<T>(T const&);
JUDGE_VECTORS(INSTANTIATE)

namespace {

// Any JSON value. `word` is `[` for a list, and begins with a quote for a string.
struct Json {
    string word;
    vector<Json> items;

    explicit Json(Reader& input) {
        if (input.take("[")) {
            for (word = "["; !input.take("]");) items.emplace_back(input);
        } else {
            word = input.rest.starts_with('"') ? '"' + input.read<string>() : string(input.word());
        }
    }
};

bool is_near(const string& expected, const string& got) {
    if (got.find_first_of(".e") == string::npos) return false;
    char *end, *other_end;
    double one = strtod(expected.c_str(), &end), other = strtod(got.c_str(), &other_end);
    return !*end && !*other_end && abs(one - other) <= TOLERANCE * max({abs(one), abs(other), 1.0});
}

// `unordered` has a bit for each depth. Up to the depth `free`, a `null` matches anything.
bool same(const Json& expected, Json& got, unsigned unordered, int free) {
    if (free >= 0 && expected.word == "null") return true;
    if (expected.word != got.word) return is_near(expected.word, got.word);
    if (expected.items.size() != got.items.size()) return false;
    auto place = got.items.begin();
    for (auto& item : expected.items) {
        auto last = unordered & 1 ? got.items.end() : place + 1, found = place;
        while (found != last && !same(item, *found, unordered >> 1, free - 1)) ++found;
        if (found == last) return false;
        if (found != place) iter_swap(found, place);
        ++place;
    }
    return true;
}

}  // namespace

void Tests::operator()(const char* name, const char* arguments, const char* expected,
                       const char* unordered_depths) {
    Writer output;
    try {
        Reader input{arguments};
        call(input, output, [] {});
    } catch (const exception& error) {
        ++failures;
        cout << "FAILED " << name << ": " << error.what() << endl;
        return;
    }
    unsigned unordered = 0;
    for (int depth : Reader{unordered_depths}.read<vector<int>>()) {
        if (depth < 32) unordered |= 1u << depth;
    }
    Reader wanted{expected}, written{output.text};
    Json got(written);
    if (same(Json(wanted), got, unordered, is_design)) {
        cout << "ok " << name << endl;
    } else {
        ++failures;
        cout << "FAILED " << name << ": expected " << expected << ", got " << output.text << endl;
    }
}

}  // namespace judge_support
