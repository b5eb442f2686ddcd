openapi: 3.1.0
info:
  title: Cellar Ledger
  version: "1"
  description: |
    One winery's ledger of volumes. Volumes are litres at 20 °C with three decimals. Times in answers are UTC; a date
    in a question is in the site's time zone. An operation's x-role is the least that it takes, of viewer, agent and
    approver. Later releases may add fields, kinds and accounts. Reasons, notes and names are what people typed.
    A site with a display_unit adds a field beside each of litres, such as gallons_20c beside litres_20c.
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
                preview: {$ref: "#/components/schemas/Preview"}
                dry_run: {type: boolean}
      responses:
        "200": {$ref: "#/components/responses/Proposal"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/events/{seq}/explain:
    post:
      operationId: explain
      summary: Replace an adjust, wholly or in part, with its reason or with the movement that it was
      description: It books what proposing and approving the same would. The body may name the other vessel's adjust in explains, and has no reverses.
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
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {note: {type: string}, preview: {$ref: "#/components/schemas/Preview"}}}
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
  /api/v1/proposals/{id}/withdraw:
    post:
      operationId: withdraw
      summary: Take a proposal of the token's own off the queue
      x-role: agent
      parameters: [{$ref: "#/components/parameters/id"}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Note"}}}}
      responses:
        "200": {$ref: "#/components/responses/Proposal"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/decisions:
    post:
      operationId: decide
      summary: Approve or reject many proposals
      description: One that is refused or unknown has a refusal, and does not hold up the others.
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
        409 the book or the queue does not allow it; 413 the body is over 1 MiB; 429 too many streams, or one of many wrong tokens;
        503 the log cannot be reached, and it is safe to ask again.
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}

  # Those of the questions' replies are made from their Go types.
  schemas:
    Litres:
      type: [number, string]
      description: Litres with at most three decimals, a text with a unit such as "10 gal", or "all" for all that a source held.
    Time: {type: string, format: date-time}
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
    Line:
      type: object
      properties: &line
        kind: {type: string, description: "A kind of movement, such as transfer or top. Leave it out to give an adjust its reason, or to reverse."}
        from: {type: string, description: The vessel that the wine left.}
        to: {type: string, description: The vessel that it went to.}
        sources: {$ref: "#/components/schemas/Shares"}
        destinations: {$ref: "#/components/schemas/Shares"}
        from_group: {type: string}
        to_group: {type: string}
        lot: {type: string, description: For wine that is received into an empty vessel.}
        new_lot:
          type: object
          required: [name]
          properties: {name: {type: string}, alcohol: {type: number}, attributes: {type: object, additionalProperties: {type: string}}}
        litres: {$ref: "#/components/schemas/Litres", description: "Without it, all of the adjust that it explains."}
        loss_litres: {$ref: "#/components/schemas/Litres", description: "What left on top of those, and did not arrive."}
        at: {type: string, description: "A time, a date or now."}
        explains: {type: array, items: {type: integer}, description: "The adjusts whose place it takes, at most one for each vessel."}
        again: {type: boolean, description: "It is further work, though the ledger has a like movement."}
        reason: {type: string, description: For the event.}
        operator: {type: string, description: Who did the work.}
    Ask:
      description: A correction, or with lines a work order. It needs a reason or a rationale, and each text may have 4 KiB.
      type: object
      properties:
        <<: *line
        reverses: {type: integer}
        lines: {type: array, maxItems: 100, items: {$ref: "#/components/schemas/Line"}, description: "Checked in turn, and approved whole."}
        rationale: {type: string, description: For whoever approves.}
        preview: {$ref: "#/components/schemas/Preview"}
        dry_run: {type: boolean, description: Only say what it would do.}
    Shares:
      description: Several vessels, in place of from or to.
      type: array
      maxItems: 2000
      items: {type: object, required: [vessel], properties: {vessel: {type: string}, litres: {$ref: "#/components/schemas/Litres"}}}
    Preview: {type: string, description: "That of a dry run or a waiting proposal. If it would now do something else, the answer is 409."}
    Note:
      type: object
      properties: {note: {type: string}}
