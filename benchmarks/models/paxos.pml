/* Single-decree Paxos with 3 acceptors, 2 values and B ballots, 1 <= B <= 3: the states of paxos.py.
 * One process, one d_step per action: SPIN adds no control states. */
#ifndef B
#define B 2
#endif

/* A vote is 0 for none, or else VOTE(ballot, value) with a value of 0 or 1. Later ballots compare higher. */
#define VOTE(b, v)  (1 + 2 * (b) + (v))
#define VALUE(vote) (((vote) - 1) % 2)

byte promised[3];  /* the ballot plus 1 */
byte voted[3];

/* The messages. There is at most one Promise for an acceptor and a ballot, and one Accept for a ballot. */
byte prepared;        /* a bit for each ballot */
byte promise[3 * B];  /* 0, or else 1 plus the last vote */
byte proposed[B];     /* 0, or else 1 plus the value */
byte accepted[B];     /* a bit for each acceptor */

#define PROMISE(a, b) promise[3 * (b) + (a)]
#define MAX(x, y)     ((x) > (y) -> (x) : (y))
#define LAST(p, q, b) (MAX(PROMISE(p, b), PROMISE(q, b)) - 1)
#define ALLOWS(p, q, b, v) \
  (PROMISE(p, b) && PROMISE(q, b) && (LAST(p, q, b) == 0 || VALUE(LAST(p, q, b)) == (v)))
#define HAS_QUORUM(b) (accepted[b] & (accepted[b] - 1))
#define CLASH(b, c)   (HAS_QUORUM(b) && HAS_QUORUM(c) && proposed[b] != proposed[c])

#define PROPOSE(b, v) \
  :: d_step { !proposed[b] && (ALLOWS(0, 1, b, v) || ALLOWS(0, 2, b, v) || ALLOWS(1, 2, b, v)) -> \
              proposed[b] = 1 + v }

#define ACCEPTOR(a, b) \
  :: d_step { (prepared & (1 << b)) && b + 1 > promised[a] -> \
              promised[a] = b + 1; PROMISE(a, b) = 1 + voted[a] } \
  :: d_step { proposed[b] && b + 1 >= promised[a] -> \
              promised[a] = b + 1; voted[a] = VOTE(b, proposed[b] - 1); accepted[b] = accepted[b] | (1 << a) }

#define BALLOT(b) \
  :: d_step { prepared = prepared | (1 << b) } \
  PROPOSE(b, 0) PROPOSE(b, 1) ACCEPTOR(0, b) ACCEPTOR(1, b) ACCEPTOR(2, b)

active proctype protocol() {
end:
  do
  BALLOT(0)
#if B > 1
  BALLOT(1)
  :: d_step { CLASH(0, 1) -> assert(false) }  /* the invariant, negated */
#endif
#if B > 2
  BALLOT(2)
  :: d_step { CLASH(0, 2) || CLASH(1, 2) -> assert(false) }
#endif
  od
}
