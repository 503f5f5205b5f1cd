/* Raft with 3 servers, terms up to T <= 3 and logs of up to L <= 2 entries: the states of raft.py.
 * One process, one d_step per action: SPIN adds no control states. */
#ifndef T
#define T 2
#endif
#ifndef L
#define L 1
#endif

#define FOLLOWER  0
#define CANDIDATE 1
#define LEADER    2

byte role[3], term[3];
byte vote[3];     /* 0, or else 1 plus the server */
byte entries[3];  /* the log: its terms are the digits in base 4, the first entry lowest */

/* The messages, each 0 if it has not been sent. In one term a server sends at most one AskVote, one Grant,
 * and one Append for each length of its log. */
byte asked[3 * T];         /* 1 plus the freshness */
byte granted[3 * T];       /* 1 plus the receiver */
byte appended[3 * T * L];  /* the log */

#define AT(i, t)     (3 * ((t) - 1) + (i))
#define LOG(i, t, n) appended[3 * T * ((n) - 1) + AT(i, t)]
#define LENGTH(i)    ((entries[i] > 0) + (entries[i] > 3))
/* The last term and then the length, as one number that compares as the pair does. */
#define FRESHNESS(i) (entries[i] > 3 -> (entries[i] / 4 * 4 + 2) : (entries[i] * 4 + LENGTH(i)))
#define BACKS(j, i)  (granted[AT(j, term[i])] == 1 + i)
#define RIVALS(i, j) (role[i] == LEADER && role[j] == LEADER && term[i] == term[j])

#define CATCH_UP(i, t) \
  if :: t > term[i] -> role[i] = FOLLOWER; term[i] = t; vote[i] = 0 :: else fi

#define RECEIVE_LOG(i, j, t, n) \
  :: d_step { LOG(j, t, n) && t >= term[i] -> CATCH_UP(i, t); \
              if \
              :: LOG(j, t, n) != entries[i] % (1 << 2 * n) -> role[i] = FOLLOWER; entries[i] = LOG(j, t, n) \
              :: else \
              fi }

#if L > 1
#define RECEIVE_LOGS(i, j, t) RECEIVE_LOG(i, j, t, 1) RECEIVE_LOG(i, j, t, 2)
#else
#define RECEIVE_LOGS(i, j, t) RECEIVE_LOG(i, j, t, 1)
#endif

#define RECEIVE(i, j, t) \
  :: d_step { asked[AT(j, t)] && t >= term[i] -> CATCH_UP(i, t); \
              if \
              :: !vote[i] && asked[AT(j, t)] > FRESHNESS(i) -> vote[i] = 1 + j; granted[AT(i, t)] = 1 + j \
              :: else \
              fi } \
  :: d_step { granted[AT(j, t)] && t >= term[i] -> CATCH_UP(i, t) } \
  RECEIVE_LOGS(i, j, t)

#define TERM(t) \
  RECEIVE(0, 1, t) RECEIVE(0, 2, t) RECEIVE(1, 0, t) RECEIVE(1, 2, t) RECEIVE(2, 0, t) RECEIVE(2, 1, t)

#define SERVER(i) \
  :: d_step { role[i] != LEADER && term[i] < T -> \
              role[i] = CANDIDATE; term[i]++; vote[i] = 1 + i; asked[AT(i, term[i])] = 1 + FRESHNESS(i) } \
  :: d_step { role[i] == CANDIDATE && (BACKS(0, i) || BACKS(1, i) || BACKS(2, i)) -> role[i] = LEADER } \
  :: d_step { role[i] == LEADER && LENGTH(i) < L -> \
              entries[i] = entries[i] + (term[i] << 2 * LENGTH(i)); LOG(i, term[i], LENGTH(i)) = entries[i] }

active proctype protocol() {
end:
  do
  :: d_step { RIVALS(0, 1) || RIVALS(0, 2) || RIVALS(1, 2) -> assert(false) }  /* the invariant, negated */
  SERVER(0) SERVER(1) SERVER(2)
  TERM(1)
#if T > 1
  TERM(2)
#endif
#if T > 2
  TERM(3)
#endif
  od
}
