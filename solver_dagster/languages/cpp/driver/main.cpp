// Calls the solution on each line of `cases`. It never sees an expected value.
// `languages/driver.py` describes the arguments, the files and the exit statuses.
#include <fcntl.h>

extern "C" size_t __sanitizer_get_current_allocated_bytes();

namespace {

enum Exit { CASE_TIME = 70, TOTAL_TIME, MEMORY, ASLEEP };

constexpr size_t STACK_BYTES = 256 << 20;
constexpr off_t KEPT_PRINTS = 8192;
constexpr useconds_t TICK = 20'000;
constexpr int MOST_TICKS_ASLEEP = 100;

// These are set before any constructor of a global runs, so none of them may have one.
uint64_t case_limit, total_limit, memory_limit, answers_wanted;
uint64_t case_started, spent, solving, cases_done, bytes_read;
char** arguments;
mutex progress;  // A case is either recorded or blamed for a limit, never both.
bool keeps_prints;

uint64_t microseconds() {
    return clock();
}

// Unlike the figure of `getrusage`, this one begins anew with `restart`.
uint64_t peak_bytes() {
    static int status = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    static char text[1 << 16];
    text[max<ssize_t>(pread(status, text, sizeof text - 1, 0), 0)] = '\0';
    const char* peak = strstr(text, "VmHWM:");
    return peak ? atoll(peak + strlen("VmHWM:")) * 1024 : 0;
}

// The CPU time of the case in progress, if it is within the limits.
uint64_t enforce() {
    uint64_t taken = microseconds() - case_started;
    if (peak_bytes() > memory_limit) _Exit(MEMORY);
    if (taken > case_limit) _Exit(CASE_TIME);
    if (spent + taken > total_limit) _Exit(TOTAL_TIME);
    return taken;
}

// A thread that waits for a busy processor is not asleep, so load cannot trip this.
bool all_other_threads_sleep() {
    int awake = 0;
    for (auto& thread : filesystem::directory_iterator("/proc/self/task")) {
        string status;
        getline(ifstream(thread.path() / "status"), status, '\0');
        awake += status.find("\nState:\tS") == string::npos;
    }
    return awake == 1;
}

void discard_prints() {
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
}

void watch() {
    for (int asleep = 0; asleep < MOST_TICKS_ASLEEP; asleep += all_other_threads_sleep()) {
        usleep(TICK);
        if (lseek(STDOUT_FILENO, 0, SEEK_CUR) > KEPT_PRINTS) discard_prints();
        lock_guard held(progress);
        enforce();
    }
    _Exit(ASLEEP);
}

// Standard error is left to the sanitizers. Prints that nobody reads are not even formatted.
void direct_streams() {
    for (ostream* stream : {&cout, &cerr, &clog}) {
        stream->rdbuf(keeps_prints ? cout.rdbuf() : nullptr);
        stream->setf(ios::unitbuf);
    }
}

// Allocation, hashing, sorting and a dynamic programme: what solutions spend their time on.
uint64_t fixed_task() {
    uint64_t started = microseconds(), value = 1;
    vector<uint64_t> values(45'000);
    unordered_map<uint64_t, int> counts;
    for (auto& each : values) ++counts[(each = value = value * 48'271 % 2'147'483'647) % 22'000];
    sort(values.begin(), values.end());
    for (size_t step = 1; step < 20; ++step) {
        for (size_t at = step; at < values.size(); ++at) {
            values[at] = (values[at] + values[at - step]) % 1'000'000'007;
        }
    }
    return microseconds() - started + values.back() % 2;
}

// The median of several rounds, so that one disturbed round does not count.
[[noreturn]] void calibrate() {
    multiset<uint64_t> rounds;
    while (rounds.size() < 7) rounds.insert(fixed_task());
    dprintf(STDOUT_FILENO, "%s\n", to_string(*next(rounds.begin(), 3)).c_str());
    _Exit(0);
}

// It runs before the solution's globals are made, which may take as long as one case.
[[gnu::constructor(101)]] void start(int count, char** given) {
    arguments = given;
    if (arguments[1] == "calibrate"sv) calibrate();
    case_limit = stoull(arguments[2]);
    total_limit = stoull(arguments[3]);
    memory_limit = stoull(arguments[4]);
    answers_wanted = arguments[1] == "time"sv ? 0 : stoull(arguments[5]);
    if (count > 6) {
        istringstream(arguments[6]) >> cases_done >> bytes_read >> spent;
    } else {
        close(creat("results", 0644));
    }
    keeps_prints = dup2(open("prints", O_WRONLY | O_APPEND | O_CLOEXEC), STDOUT_FILENO) >= 0;
    keeps_prints ? setbuf(stdout, nullptr) : discard_prints();
    stderr = stdout;
    static ios::Init streams;
    direct_streams();
    // The default handler would tell of the exception on what is now standard output.
    set_terminate([] {
        try {
            if (auto thrown = current_exception()) rethrow_exception(thrown);
        } catch (const exception& error) {
            dprintf(STDERR_FILENO, "uncaught exception: %s\n", error.what());
        } catch (...) {
            dprintf(STDERR_FILENO, "uncaught exception: not a std::exception\n");
        }
        abort();
    });
    case_started = microseconds();
    thread(watch).detach();
}

// A hash of which counters stood still, and which rose by as much as another. It resets them, and
// adds those that were never reached before to the file `reached`.
uint64_t path() {
    static vector<bool> known(judge_support::counters);
    vector<uint64_t> ranks{0};
    uint64_t hash = 0;
    for (size_t index = 0; index < judge_support::counters; ++index) {
        uint64_t count = exchange(judge_support::counts[index], 0);
        size_t rank = find(ranks.begin(), ranks.end(), count) - ranks.begin();
        if (rank == ranks.size()) ranks.push_back(count);
        hash = hash * 1'000'003 + rank;
        if (count && !known[index]) {
            known[index] = true;
            ofstream("reached", ios::app) << index << '\n';
        }
    }
    return hash;
}

// Solutions seldom free their nodes, and the judge has many more inputs than LeetCode. So a new
// process takes over before what earlier cases left behind counts against the next one.
[[noreturn]] void restart() {
    string state = to_string(cases_done) + ' ' + to_string(bytes_read) + ' ' + to_string(spent);
    vector<char*> command(arguments, arguments + 6);
    command.insert(command.end(), {state.data(), nullptr});
    execv(command[0], command.data());
    abort();
}

void* run_cases(void*) {
    ifstream cases("cases");
    ofstream results("results", ios::app);
    cases.seekg(bytes_read);
    size_t most_held = __sanitizer_get_current_allocated_bytes() + memory_limit / 8;
    while (__sanitizer_get_current_allocated_bytes() <= most_held || cases.peek() == EOF) {
        string line;
        if (!getline(cases, line)) _Exit(0);
        bytes_read += line.size() + 1;
        judge_support::Reader input{line};
        judge_support::Writer output;
        direct_streams();  // `sync_with_stdio(false)` undoes it.
        unique_lock held(progress);
        case_started = microseconds();
        held.unlock();
        solving = 0;
        judge_support::call(input, output, [] { solving = microseconds() - solving; });
        held.lock();
        uint64_t taken = enforce();
        spent += taken;
        results << taken << ' ' << solving << ' ' << peak_bytes() << ' ' << path() << ' '
                << (cases_done++ < answers_wanted ? output.text : "null") << endl;
        case_started = microseconds();
    }
    cases.close();
    results.close();
    restart();
}

}  // namespace

int main() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    return pthread_create(&thread, &attributes, run_cases, nullptr) ||
           pthread_join(thread, nullptr);
}
