openapi: 3.1.0
info:
  title: Cellar Ledger
  version: "1"
  description: |
    One winery's ledger of volumes. Volumes are litres at 20 °C with three decimals. Times in answers are UTC; a date
    in a question is in the site's time zone. An operation's x-role is the least that it takes, of viewer, agent and
    approver. Later releases may add fields, kinds and accounts. Reasons, notes and names are what people typed.
security: [{token: []}]

# The server adds a GET for each question that package query declares.
paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the process answers
      security: []
      responses:
        "200": {description: It does., content: {text/plain: {schema: {type: string}}}}
  /readyz:
    get:
      operationId: readiness
      summary: Whether the log can be reached, has events, and has been read
      security: []
      responses:
        "200": {description: Ready., content: {text/plain: {schema: {type: string}}}}
        "503": {description: Not ready., content: {text/plain: {schema: {type: string}}}}

  /api/v1/openapi.json:
    get:
      operationId: document
      summary: This document
      x-role: viewer
      responses:
        "200": {description: The document., content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/status:
    get:
      operationId: status
      summary: The site, the ledger's head, and whose token this is
      x-role: viewer
      responses:
        "200": {description: The status., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/events/stream:
    get:
      operationId: stream
      summary: Events as they are booked
      x-role: viewer
      parameters:
        - {name: after, in: query, description: "The seq of the last event that you have. Without it, only new events come.", schema: {type: integer, minimum: 0}}
        - {name: Last-Event-ID, in: header, description: The same. It goes before after., schema: {type: integer, minimum: 0}}
      responses:
        "200":
          description: Server-sent events. Each has a seq for its id, and an Event for its data.
          content: {text/event-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/events/{seq}/reverse:
    post:
      operationId: reverse
      summary: Undo an event
      x-role: approver
      parameters: [{$ref: "#/components/parameters/seq"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason: {type: string}
                dry_run: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/Proposal"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/events/{seq}/explain:
    post:
      operationId: explain
      summary: Replace an adjust, wholly or in part, with its reason or with the movement that it was
      description: No vessel's volume changes. The body may name the other vessel's adjust in explains, and has no reverses.
      x-role: approver
      parameters: [{$ref: "#/components/parameters/seq"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Ask"}}}}
      responses:
        "200": {$ref: "#/components/responses/Proposal"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/proposals:
    post:
      operationId: propose
      summary: Draft a correction, which changes no volume until a person approves it
      description: The same body under one name on one day is one proposal. A dry run or a repeat answers 200.
      x-role: agent
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Ask"}}}}
      responses:
        "201": {$ref: "#/components/responses/Proposal"}
        "200": {$ref: "#/components/responses/Proposal"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/proposals/{id}/approve:
    post:
      operationId: approve
      summary: Book a proposal in the token's name, once however often this is sent
      x-role: approver
      parameters: [{$ref: "#/components/parameters/id"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Note"}}}}
      responses:
        "200": {$ref: "#/components/responses/Proposal"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/proposals/{id}/reject:
    post:
      operationId: reject
      summary: Take a proposal off the queue, and book nothing
      x-role: approver
      parameters: [{$ref: "#/components/parameters/id"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Note"}}}}
      responses:
        "200": {$ref: "#/components/responses/Proposal"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/decisions:
    post:
      operationId: decide
      summary: Approve or reject many proposals
      description: One that is refused has a refusal, and does not hold up the others. An unknown id refuses all.
      x-role: approver
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [ids, status]
              properties:
                ids: {type: array, minItems: 1, maxItems: 1000, items: {type: string}}
                status: {enum: [approved, rejected]}
                note: {type: string}
      responses:
        "200":
          description: What became of each.
          content:
            application/json:
              schema:
                type: object
                required: [proposals]
                properties:
                  proposals: {type: array, items: {$ref: "#/components/schemas/Proposal"}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Whoever runs the ledger makes these.}

  parameters:
    seq: {name: seq, in: path, required: true, schema: {type: integer, minimum: 1}}
    id: {name: id, in: path, required: true, description: "A proposal's id, or its first four characters or more.", schema: {type: string}}

  responses:
    Proposal: {description: The proposal as it stands., content: {application/json: {schema: {$ref: "#/components/schemas/Proposal"}}}}
    Error:
      description: |
        400 a mistake in the request; 401 no valid token; 403 the role, host or origin is not allowed; 404 no such thing;
        409 the book or the queue does not allow it; 413 the body is over 1 MiB; 429 too many streams;
        503 the log cannot be reached, and it is safe to ask again.
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}

  schemas:
    Litres: {type: number, description: "Litres, with three decimals."}
    LitresBy: {type: object, additionalProperties: {$ref: "#/components/schemas/Litres"}}
    Share: {type: number, description: From 0 to 1.}
    Time: {type: string, format: date-time}
    LedgerSeq: {type: integer, description: The answer knows every event up to this one.}
    Count: {type: integer, description: How many lines all pages have.}
    Cursor: {type: string, description: Opaque. It is left out on the last page.}
    Facts:
      type: array
      items: {type: object, required: [name, value], properties: {name: {type: string}, value: {type: string}}}

    Rows:
      type: object
      required: [ledger_seq, rows, count]
      properties:
        ledger_seq: {$ref: "#/components/schemas/LedgerSeq"}
        notes: {type: array, items: {type: string}, description: What to know beside the figures.}
        rows: {type: array, items: {type: object}, description: The lines that the question's command prints as JSON.}
        count: {$ref: "#/components/schemas/Count"}
        next_cursor: {$ref: "#/components/schemas/Cursor"}
    Events:
      type: object
      required: [ledger_seq, events]
      properties:
        ledger_seq: {$ref: "#/components/schemas/LedgerSeq"}
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next_after: {type: integer, description: Where to read on. It is left out at the end of the ledger.}
    Proposals:
      type: object
      required: [ledger_seq, proposals, count]
      properties:
        ledger_seq: {$ref: "#/components/schemas/LedgerSeq"}
        proposals: {type: array, items: {$ref: "#/components/schemas/Proposal"}}
        count: {$ref: "#/components/schemas/Count"}
        next_cursor: {$ref: "#/components/schemas/Cursor"}

    Status:
      type: object
      required: [ledger_seq, site, timezone, writer_alive, user]
      properties:
        ledger_seq: {type: integer}
        site: {type: string}
        timezone: {type: string}
        recorded_ts: {$ref: "#/components/schemas/Time"}
        writer_alive: {type: boolean, description: Whether a writer has shown life in the last 15 seconds.}
        user: {type: object, required: [name, role], properties: {name: {type: string}, role: {enum: [viewer, agent, approver]}}}

    Balances:
      type: object
      required: [ledger_seq, litres_20c, count]
      properties:
        ledger_seq: {$ref: "#/components/schemas/LedgerSeq"}
        litres_20c: {$ref: "#/components/schemas/Litres", description: Of all pages.}
        vessels:
          type: array
          items:
            type: object
            required: [vessel_id, vessel, litres_20c, class, lots]
            properties:
              vessel_id: {type: string}
              vessel: {type: string}
              litres_20c: {$ref: "#/components/schemas/Litres"}
              class: {type: string}
              removed: {type: boolean}
              lots:
                type: array
                items:
                  type: object
                  required: [lot_id, lot, litres_20c]
                  properties: {lot_id: {type: string}, lot: {type: string}, litres_20c: {$ref: "#/components/schemas/Litres"}}
        groups:
          type: array
          items:
            type: object
            required: [name, litres_20c, vessels]
            properties: {id: {type: string}, name: {type: string}, litres_20c: {$ref: "#/components/schemas/Litres"}, vessels: {type: integer}}
        last_event: {$ref: "#/components/schemas/Line", description: "The last that changed the vessel, if one was asked for."}
        count: {$ref: "#/components/schemas/Count"}
        next_cursor: {$ref: "#/components/schemas/Cursor"}

    Line:
      description: An event as one vessel saw it.
      type: object
      required: [seq, event_ts, kind, basis, what, litres_20c, balance_litres_20c, operator, reason]
      properties:
        seq: {type: integer}
        event_ts: {$ref: "#/components/schemas/Time"}
        kind: {type: string}
        basis: {type: string}
        what: {type: string, description: The other side in words.}
        litres_20c: {$ref: "#/components/schemas/Litres"}
        balance_litres_20c: {$ref: "#/components/schemas/Litres"}
        reading_litres_20c: {$ref: "#/components/schemas/Litres"}
        book_litres_20c: {$ref: "#/components/schemas/Litres"}
        lots: {type: array, items: {type: string}}
        operator: {type: string}
        reason: {type: string}
        reverses: {type: integer}
        reversed_by: {type: integer}
    History:
      description: All but the lines is about the whole period.
      type: object
      required: [ledger_seq, vessel_id, vessel, opening_litres_20c, closing_litres_20c, litres_20c_by_kind, unexplained, lines, count]
      properties:
        ledger_seq: {$ref: "#/components/schemas/LedgerSeq"}
        vessel_id: {type: string}
        vessel: {type: string}
        opening_litres_20c: {$ref: "#/components/schemas/Litres"}
        closing_litres_20c: {$ref: "#/components/schemas/Litres"}
        litres_20c_by_kind: {$ref: "#/components/schemas/LitresBy", description: It adds up to closing less opening. Reversed events count nowhere.}
        unexplained:
          description: The adjusts that stand and have no known cause.
          type: object
          required: [count, short_litres_20c, over_litres_20c, latest]
          properties:
            count: {type: integer}
            short_litres_20c: {$ref: "#/components/schemas/Litres"}
            over_litres_20c: {$ref: "#/components/schemas/Litres"}
            latest: {type: array, maxItems: 5, items: {$ref: "#/components/schemas/Line"}}
        lines: {type: array, items: {$ref: "#/components/schemas/Line"}}
        count: {$ref: "#/components/schemas/Count"}
        next_cursor: {$ref: "#/components/schemas/Cursor"}

    Composition:
      type: object
      required: [ledger_seq, vessel_id, vessel, litres_20c, count]
      properties:
        ledger_seq: {$ref: "#/components/schemas/LedgerSeq"}
        vessel_id: {type: string}
        vessel: {type: string}
        litres_20c: {$ref: "#/components/schemas/Litres"}
        origins:
          type: array
          items:
            type: object
            required: [lot_id, lot, litres_20c, share]
            properties:
              lot_id: {type: string}
              lot: {type: string}
              litres_20c: {$ref: "#/components/schemas/Litres"}
              share: {$ref: "#/components/schemas/Share"}
              attributes: {$ref: "#/components/schemas/Facts"}
        portions:
          type: array
          items:
            type: object
            required: [value, known, litres_20c, share]
            properties:
              value: {type: string}
              known: {type: boolean}
              litres_20c: {$ref: "#/components/schemas/Litres"}
              share: {$ref: "#/components/schemas/Share"}
        claims:
          type: array
          items:
            type: object
            required: [jurisdiction, claim, value, share, least_share, supported, source]
            properties:
              jurisdiction: {type: string}
              claim: {type: string}
              value: {type: string}
              share: {$ref: "#/components/schemas/Share"}
              least_share: {$ref: "#/components/schemas/Share"}
              supported: {type: boolean}
              source: {type: string}
              year: {type: integer}
        count: {$ref: "#/components/schemas/Count"}
        next_cursor: {$ref: "#/components/schemas/Cursor"}

    Place:
      type: object
      required: [account]
      properties: {account: {type: string}, vessel_id: {type: string}, vessel: {type: string}}
    Trace:
      type: object
      required: [ledger_seq, direction, litres_20c, from_litres_20c_by_account, to_litres_20c_by_account, count]
      properties:
        ledger_seq: {$ref: "#/components/schemas/LedgerSeq"}
        direction: {enum: [forwards, backwards]}
        litres_20c: {$ref: "#/components/schemas/Litres"}
        made_here: {type: boolean, description: "The lot was neither received nor opening stock, so the trace begins where wine got its name."}
        from_litres_20c_by_account: {$ref: "#/components/schemas/LitresBy"}
        to_litres_20c_by_account: {$ref: "#/components/schemas/LitresBy"}
        ends:
          description: The side that was asked about comes first.
          type: array
          items:
            type: object
            required: [side, account, litres_20c, share]
            properties:
              side: {enum: [from, to]}
              account: {type: string}
              vessel_id: {type: string}
              vessel: {type: string}
              lot_id: {type: string}
              lot: {type: string}
              seq: {type: integer}
              event_ts: {$ref: "#/components/schemas/Time"}
              litres_20c: {$ref: "#/components/schemas/Litres"}
              share: {$ref: "#/components/schemas/Share"}
              operator: {type: string}
              reason: {type: string}
        steps:
          type: array
          items:
            type: object
            required: [seq, kind, event_ts, from, to, litres_20c]
            properties:
              seq: {type: integer}
              kind: {type: string}
              event_ts: {$ref: "#/components/schemas/Time"}
              from: {$ref: "#/components/schemas/Place"}
              to: {$ref: "#/components/schemas/Place"}
              litres_20c: {$ref: "#/components/schemas/Litres"}
              operator: {type: string}
              reason: {type: string}
        count: {$ref: "#/components/schemas/Count"}
        next_cursor: {$ref: "#/components/schemas/Cursor"}

    Largest:
      description: The events that weigh most in a figure.
      type: array
      items:
        type: object
        required: [seq, event_ts, kind, vessel, litres_20c, operator, reason]
        properties:
          seq: {type: integer}
          event_ts: {$ref: "#/components/schemas/Time"}
          kind: {type: string}
          vessel: {type: string}
          litres_20c: {$ref: "#/components/schemas/Litres"}
          operator: {type: string}
          reason: {type: string}
    Variance:
      type: object
      required: [litres_20c, events]
      properties: {litres_20c: {$ref: "#/components/schemas/Litres"}, events: {type: integer}, largest: {$ref: "#/components/schemas/Largest"}}
    Losses:
      type: object
      required: [ledger_seq, handled_litres_20c, gone_litres_20c, steps, unexplained_shortage, unexplained_surplus, count]
      properties:
        ledger_seq: {$ref: "#/components/schemas/LedgerSeq"}
        from_ts: {$ref: "#/components/schemas/Time"}
        until_ts: {$ref: "#/components/schemas/Time"}
        handled_litres_20c: {$ref: "#/components/schemas/Litres"}
        gone_litres_20c: {$ref: "#/components/schemas/Litres"}
        steps:
          description: "The two stocks, and each step that has any wine. Taken with their signs they add up to closing, whose sign is 0."
          type: array
          items:
            type: object
            required: [step, section, sign, litres_20c, events]
            properties:
              step: {type: string}
              section: {type: string}
              sign: {enum: [-1, 0, 1]}
              litres_20c: {$ref: "#/components/schemas/Litres"}
              events: {type: integer}
              largest: {$ref: "#/components/schemas/Largest"}
        unexplained_shortage: {$ref: "#/components/schemas/Variance"}
        unexplained_surplus: {$ref: "#/components/schemas/Variance"}
        ceilings:
          type: array
          items:
            type: object
            required: [jurisdiction, stage, allowed_litres_20c, lost_litres_20c, verdict, source]
            properties:
              jurisdiction: {type: string}
              stage: {type: string}
              material: {type: string}
              allowed_litres_20c: {$ref: "#/components/schemas/Litres"}
              lost_litres_20c: {$ref: "#/components/schemas/Litres"}
              verdict: {enum: [within, over, over_pace, no_base]}
              source: {type: string}
        parts:
          type: array
          items:
            type: object
            required: [id, name, gone_litres_20c, litres_20c_by_step]
            properties:
              id: {type: string}
              name: {type: string}
              gone_litres_20c: {$ref: "#/components/schemas/Litres"}
              litres_20c_by_step: {$ref: "#/components/schemas/LitresBy"}
        count: {$ref: "#/components/schemas/Count"}
        next_cursor: {$ref: "#/components/schemas/Cursor"}

    Event:
      description: As `cellar events --json` prints it. The Avro schema documents each field.
      type: object
      required: [seq, id, site, kind, basis, reason, operator, event_ts, recorded_ts, reverses, postings, evidence, prev_hash]
      properties:
        seq: {type: integer}
        id: {type: string}
        site: {type: string}
        kind: {type: string}
        basis: {type: string}
        reason: {type: string}
        operator: {type: string}
        event_ts: {$ref: "#/components/schemas/Time"}
        recorded_ts: {$ref: "#/components/schemas/Time"}
        reverses: {type: [integer, "null"]}
        reversed_by: {type: [integer, "null"], description: Only where one event is asked for.}
        group: {type: string}
        postings:
          type: array
          items:
            type: object
            required: [account, litres_20c]
            properties:
              account: {type: string}
              vessel_id: {type: string}
              vessel: {type: string}
              lot_id: {type: string}
              lot: {type: string}
              litres_20c: {$ref: "#/components/schemas/Litres"}
        reading:
          type: object
          properties:
            vessel_id: {type: string}
            vessel: {type: string}
            instrument: {type: string}
            measured_litres: {$ref: "#/components/schemas/Litres"}
            litres_20c: {$ref: "#/components/schemas/Litres"}
            book_litres_20c: {$ref: "#/components/schemas/Litres"}
            tolerance_litres: {$ref: "#/components/schemas/Litres"}
        subject:
          type: object
          properties:
            type: {type: string}
            id: {type: string}
            name: {type: string}
            removed: {type: boolean}
            class: {type: string}
            capacity_litres: {$ref: "#/components/schemas/Litres"}
            alcohol: {type: number}
            attributes: {$ref: "#/components/schemas/Facts"}
        closing:
          type: object
          properties:
            period: {type: string, description: "One that was filed, such as 2026-03, or opening where the opening balances were signed."}
            from_ts: {$ref: "#/components/schemas/Time"}
            until_ts: {$ref: "#/components/schemas/Time"}
        evidence: {$ref: "#/components/schemas/Evidence"}
        prev_hash: {type: string}
    Evidence:
      type: object
      required: [origin, epoch]
      properties:
        origin: {type: string, examples: [snapshot, log, poll, file, person], description: "A file is a source, or with a request a count."}
        epoch: {type: integer}
        position: {type: string}
        commit_ts: {$ref: "#/components/schemas/Time", description: "When the app committed it, a poll or a file showed it, or the count was taken."}
        stated_time: {type: string}
        rule: {type: string}
        correction: {type: string}
        temperature_c: {type: number}
        rows:
          type: array
          items:
            type: object
            required: [role, table, key]
            properties:
              role: {type: string}
              table: {type: string}
              key: {type: string}
              vessel_id: {type: string}
              before: {type: string}
              after: {type: string}
              unit: {type: string}
              temperature_c: {type: number}
              columns:
                type: array
                items: {type: object, required: [name], properties: {name: {type: string}, before: {type: string}, after: {type: string}}}
        rows_omitted: {type: integer}
        request: {type: string}
        proposer: {type: string}
        approver: {type: string}
        rationale: {type: string}
        facts: {$ref: "#/components/schemas/Facts"}

    Ask:
      description: A correction. It needs a reason or a rationale, and each text may have 4 KiB.
      type: object
      properties:
        kind: {type: string, description: "A kind of movement, such as transfer or top. Leave it out to give an adjust its reason, or to reverse."}
        from: {type: string, description: The vessel that the wine left.}
        to: {type: string, description: The vessel that it went to.}
        lot: {type: string, description: For wine that is received into an empty vessel.}
        litres: {$ref: "#/components/schemas/Litres", description: "Without it, all of the adjust that it explains."}
        loss_litres: {$ref: "#/components/schemas/Litres", description: "What left on top of those, and did not arrive."}
        at: {type: string, description: "A time, a date or now."}
        explains: {type: array, maxItems: 2, items: {type: integer}, description: The adjusts whose place it takes.}
        reverses: {type: integer}
        again: {type: boolean, description: "It is further work, though the ledger has a like movement."}
        reason: {type: string, description: For the event.}
        rationale: {type: string, description: For whoever approves.}
        operator: {type: string, description: Who did the work.}
        dry_run: {type: boolean, description: Only say what it would do.}
    Note:
      type: object
      properties: {note: {type: string}}
    Proposal:
      type: object
      required: [id, status, summary]
      properties:
        id: {type: string}
        status: {enum: [pending, approved, rejected, dry_run]}
        summary: {type: string, description: The rest in words.}
        proposer: {type: string}
        agent: {type: boolean}
        kind:
          type: string
          description: A proposal is by a person or an agent, and the others are the bridge's.
          examples:
            [proposal, cancelling_adjusts, fill_from_empty, drain_to_zero, typo, moved_nothing, already_dipped, already_booked, unknown_code,
             unstated_gap, opening_differs, before_count, unreadable_time, below_zero, unbookable_value, negative_volume, overfull,
             vessel_gone, rows_vanished, drift]
        found_ts: {$ref: "#/components/schemas/Time"}
        vessel_id: {type: string}
        vessel: {type: string}
        seq: {type: integer, description: The event that it is about.}
        message: {type: string, description: "The rationale, or what the bridge found and what to do."}
        draft:
          type: object
          required: [kind]
          properties:
            kind: {type: string}
            from_id: {type: string}
            from: {type: string}
            to_id: {type: string}
            to: {type: string}
            lot_id: {type: string}
            litres_20c: {$ref: "#/components/schemas/Litres"}
            loss_litres_20c: {$ref: "#/components/schemas/Litres"}
            event_ts: {$ref: "#/components/schemas/Time"}
            reason: {type: string}
            operator: {type: string}
            reverses: {type: integer}
            explains: {type: array, items: {type: integer}}
            parts:
              type: array
              description: The vessels of a job that the ledger has as adjusts or as another movement. Wine that left is negative.
              items:
                type: object
                properties:
                  vessel_id: {type: string}
                  vessel: {type: string}
                  litres_20c: {$ref: "#/components/schemas/Litres"}
            logged_in: {type: string, description: The row of the app's log that it books.}
            log_rows: {$ref: "#/components/schemas/Evidence/properties/rows", description: Left out here. The event of its approval cites those rows.}
            supersedes: {type: integer, description: The movement whose place that row takes.}
            confirms_gone: {type: boolean, description: It confirms that the wine of rows which vanished from the app is gone.}
            likely_explains: {type: integer}
            covers: {type: integer}
            follows_app: {type: boolean, description: It is the adjust by which a vessel's opening count gives way to the app's volume.}
            drafted_ts: {$ref: "#/components/schemas/Time"}
            again: {type: boolean}
            balances_unchanged: {type: boolean}
        effects:
          type: array
          maxItems: 8
          items:
            type: object
            required: [vessel_id, vessel, before_litres_20c, after_litres_20c]
            properties:
              vessel_id: {type: string}
              vessel: {type: string}
              before_litres_20c: {$ref: "#/components/schemas/Litres"}
              after_litres_20c: {$ref: "#/components/schemas/Litres"}
              replaces: {type: integer}
              unexplained_litres_20c: {$ref: "#/components/schemas/Litres"}
        effects_omitted: {type: integer}
        problem: {type: string, description: Why it cannot be approved as the book stands.}
        by: {type: string, description: Who decided.}
        note: {type: string}
        decided_ts: {$ref: "#/components/schemas/Time"}
        first_seq: {type: integer, description: The first event that its approval booked.}
        last_seq: {type: integer}
        repeated: {type: boolean, description: It stood so before this request.}
        refusal: {type: string, description: Why nothing was done.}
