openapi: 3.1.0
info:
  title: Faultline
  version: "1"
  description: >
    Symbolicator's API, uploads of debug files, and the server's own routes. A final slash is
    optional, and GET routes answer HEAD too. Answers may gain fields. The routes that list a token
    as optional need the admin token unless the server keeps them open.
  license: {name: MIT, identifier: MIT}
servers:
  - url: /

paths:
  /symbolicate:
    post:
      operationId: symbolicate
      summary: Symbolicate stack traces
      tags: [Symbolicator]
      security: [{}, adminToken: []]
      parameters:
        - $ref: "#/components/parameters/timeout"
        - $ref: "#/components/parameters/scope"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                platform: {type: string}
                signal: {type: integer}
                sources: {$ref: "#/components/schemas/Sources"}
                options: {$ref: "#/components/schemas/Options"}
                stacktraces: {type: array, items: {$ref: "#/components/schemas/Stacktrace"}}
                modules: {type: array, items: {$ref: "#/components/schemas/Module"}}
      responses:
        "200": {$ref: "#/components/responses/Symbolication"}
        default: {$ref: "#/components/responses/Error"}

  /applecrashreport:
    post:
      operationId: symbolicateReport
      summary: Symbolicate a crash report, in any format that Faultline reads
      tags: [Symbolicator]
      security: [{}, adminToken: []]
      parameters:
        - $ref: "#/components/parameters/timeout"
        - $ref: "#/components/parameters/scope"
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [apple_crash_report]
              properties:
                apple_crash_report: {$ref: "#/components/schemas/File"}
                sources: {$ref: "#/components/schemas/Sources"}
                options: {$ref: "#/components/schemas/Options"}
      responses:
        "200": {$ref: "#/components/responses/Symbolication"}
        default: {$ref: "#/components/responses/Error"}

  /requests/{id}:
    get:
      operationId: poll
      summary: Ask again for a result that was pending
      tags: [Symbolicator]
      security: [{}, adminToken: []]
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/timeout"
      responses:
        "200": {$ref: "#/components/responses/Symbolication"}
        default: {$ref: "#/components/responses/Error"}

  /proxy/{path}:
    get:
      operationId: downloadFile
      summary: Download a debug file that was uploaded, or that a configured source has
      tags: [Symbolicator]
      security: [{}, adminToken: []]
      parameters:
        - name: path
          in: path
          required: true
          description: A symstore path, NAME/ID/NAME. Its slashes may be encoded or not.
          schema: {type: string}
      responses:
        "200":
          description: The file
          content:
            application/octet-stream: {}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/symbols:
    post:
      operationId: uploadSymbols
      summary: Store debug files, and answer when they are usable
      tags: [Symbols]
      security: [adminToken: [], uploadToken: []]
      parameters:
        - name: name
          in: query
          description: The file's name, when the body is the file.
          schema: {type: string}
      requestBody:
        required: true
        description: A debug file or a zip of them, or a form with such files.
        content:
          application/octet-stream: {}
          multipart/form-data:
            schema:
              type: object
              additionalProperties: {$ref: "#/components/schemas/File"}
      responses:
        "200": {$ref: "#/components/responses/Upload"}
        "422": {$ref: "#/components/responses/Upload"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listSymbols
      summary: List the stored images, in the order of their ids
      tags: [Symbols]
      security: [adminToken: []]
      parameters:
        - name: after
          in: query
          description: The `next` of the page before.
          schema: {$ref: "#/components/schemas/Uuid"}
        - name: limit
          in: query
          schema: {type: integer, minimum: 1}
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [symbols]
                properties:
                  symbols: {type: array, items: {$ref: "#/components/schemas/Image"}}
                  next: {$ref: "#/components/schemas/Uuid"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/symbols/query:
    post:
      operationId: querySymbols
      summary: Ask which of these images are stored
      tags: [Symbols]
      security: [adminToken: [], uploadToken: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [debug_ids]
              properties:
                debug_ids: {type: array, items: {$ref: "#/components/schemas/Uuid"}}
      responses:
        "200":
          description: Those that are, and those that are not
          content:
            application/json:
              schema:
                type: object
                required: [symbols, missing]
                properties:
                  symbols: {type: array, items: {$ref: "#/components/schemas/Image"}}
                  missing: {type: array, items: {$ref: "#/components/schemas/Uuid"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/queue:
    get:
      operationId: describeQueue
      summary: Count what is accepted and not yet stored
      tags: [Inbox]
      security: [adminToken: []]
      responses:
        "200":
          description: The envelopes and reports that wait, of all projects
          content:
            application/json:
              schema:
                type: object
                required: [backlog]
                properties:
                  backlog: {type: integer}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/tokens:
    get:
      operationId: listTokens
      summary: List the upload tokens
      tags: [Tokens]
      security: [adminToken: []]
      responses:
        "200":
          description: The tokens, oldest first
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties:
                  tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createToken
      summary: Make an upload token
      tags: [Tokens]
      security: [adminToken: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string, minLength: 1, maxLength: 100}
      responses:
        "201":
          description: The token, with its secret
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Token"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/tokens/{id}:
    delete:
      operationId: revokeToken
      summary: Revoke an upload token
      tags: [Tokens]
      security: [adminToken: []]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "204": {description: It no longer works}
        default: {$ref: "#/components/responses/Error"}

  /api/0:
    get:
      operationId: checkToken
      summary: Check a token
      tags: [sentry-cli]
      security: [adminToken: [], uploadToken: []]
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}

  /api/0/organizations/{organization}/chunk-upload:
    parameters:
      - $ref: "#/components/parameters/organization"
    get:
      operationId: describeChunks
      summary: Learn how to cut files into chunks, and where to send them
      tags: [sentry-cli]
      security: [adminToken: [], uploadToken: []]
      responses:
        "200":
          description: The server's terms
          content:
            application/json:
              schema:
                type: object
                required: [url, chunkSize, chunksPerRequest, maxRequestSize, concurrency]
                properties:
                  url: {type: string}
                  chunkSize: {type: integer}
                  chunksPerRequest: {type: integer}
                  maxRequestSize: {type: integer}
                  maxFileSize: {type: integer}
                  concurrency: {type: integer}
                  hashAlgorithm: {const: sha1}
                  compression: {$ref: "#/components/schemas/Strings"}
                  accept: {$ref: "#/components/schemas/Strings"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: uploadChunks
      summary: Send chunks, each with its SHA-1 as its file name
      tags: [sentry-cli]
      security: [adminToken: [], uploadToken: []]
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                file: {type: array, items: {$ref: "#/components/schemas/File"}}
                file_gzip: {type: array, items: {$ref: "#/components/schemas/File"}}
      responses:
        "200": {$ref: "#/components/responses/Object"}
        default: {$ref: "#/components/responses/Error"}

  /api/0/projects/{organization}/{project}/files/difs/assemble:
    post:
      operationId: assembleFiles
      summary: Make files of chunks, or learn which chunks are missing
      tags: [sentry-cli]
      security: [adminToken: [], uploadToken: []]
      parameters:
        - $ref: "#/components/parameters/organization"
        - {name: project, in: path, required: true, description: Any name., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              description: By each file's SHA-1.
              type: object
              additionalProperties:
                type: object
                required: [name, chunks]
                properties:
                  name: {type: string}
                  debug_id: {type: string}
                  chunks: {$ref: "#/components/schemas/Strings"}
      responses:
        "200":
          description: The state of each file, by its SHA-1
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  type: object
                  required: [state, missingChunks]
                  properties:
                    state: {enum: [not_found, created, assembling, ok, error]}
                    missingChunks: {$ref: "#/components/schemas/Strings"}
                    detail: {type: string}
                    dif: {type: object}
        default: {$ref: "#/components/responses/Error"}

  /api/{project}/envelope:
    parameters: [$ref: "#/components/parameters/dsnProject"]
    post:
      operationId: sendEnvelope
      summary: Send an event, sessions and attachments
      description: The key may also stand in the envelope's own `dsn` header.
      tags: [Ingest]
      security: [dsnKey: [], dsnKeyInQuery: []]
      requestBody:
        required: true
        content:
          application/x-sentry-envelope: {}
      responses:
        "200": {$ref: "#/components/responses/Queued"}
        default: {$ref: "#/components/responses/Error"}
    options:
      operationId: allowEnvelope
      summary: Let a page of any origin send
      tags: [Ingest]
      security: []
      responses:
        "204": {description: It may.}
        default: {$ref: "#/components/responses/Error"}

  /api/{project}/store:
    parameters: [$ref: "#/components/parameters/dsnProject"]
    post:
      operationId: sendEvent
      summary: Send an event alone, as older SDKs do
      tags: [Ingest]
      security: [dsnKey: [], dsnKeyInQuery: []]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object}
      responses:
        "200": {$ref: "#/components/responses/Queued"}
        default: {$ref: "#/components/responses/Error"}
    options:
      operationId: allowEvent
      summary: Let a page of any origin send
      tags: [Ingest]
      security: []
      responses:
        "204": {description: It may.}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/reports:
    post:
      operationId: sendReports
      summary: Send a file of reports, or a zip of such files
      tags: [Ingest]
      security: [adminToken: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - {name: name, in: query, description: The file's name., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/octet-stream: {}
      responses:
        "200":
          description: Every report is on disk, and will be the event with this id.
          content:
            application/json:
              schema:
                type: object
                required: [events]
                properties:
                  events:
                    type: array
                    items:
                      type: object
                      required: [id, name]
                      properties:
                        id: {type: string}
                        name: {type: string}
                        failure: {type: string, description: Why it cannot be read.}
        default: {$ref: "#/components/responses/Error"}

  /healthcheck:
    get:
      operationId: checkHealth
      summary: See whether the server runs
      tags: [Operations]
      security: []
      responses:
        "200":
          description: It does
          content:
            text/plain: {schema: {const: ok}}
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      operationId: listMetrics
      summary: Read the metrics
      tags: [Operations]
      security: [{}, adminToken: []]
      responses:
        "200":
          description: Prometheus's text format
          content:
            text/plain: {}
        default: {$ref: "#/components/responses/Error"}

  /openapi.yaml:
    get:
      operationId: describeApi
      summary: Read this description
      tags: [Operations]
      security: []
      responses:
        "200":
          description: OpenAPI 3.1
          content:
            application/yaml: {}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    adminToken: {type: http, scheme: bearer}
    uploadToken: {type: http, scheme: bearer}
    dsnKey: {type: apiKey, in: header, name: X-Sentry-Auth, description: Sentry sentry_key=KEY}
    dsnKeyInQuery: {type: apiKey, in: query, name: sentry_key}

  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    dsnProject: {name: project, in: path, required: true, schema: {type: integer}}
    organization:
      {name: organization, in: path, required: true, description: Any name., schema: {type: string}}
    timeout:
      name: timeout
      in: query
      description: Seconds to wait before answering `pending`. Without it, until the result is in.
      schema: {type: integer, minimum: 0}
    scope:
      name: scope
      in: query
      description: The part of the cache for files from sources that are not public.
      schema: {type: string, default: global}

  responses:
    Queued:
      description: It is on disk.
      content:
        application/json:
          schema:
            type: object
            properties:
              id: {type: string, description: "The event's, if there is one."}
    Error:
      description: >
        400 for a malformed request, 401 without a good token, 403 for a token that may not do this,
        404, 413 for a body past its limit, 422 for JSON of the wrong shape, 429 for too many
        uploads at once and 503 when the server is busy or stopping, both with Retry-After, and 507
        when its disk is full.
      content:
        application/json:
          schema:
            type: object
            required: [detail]
            properties:
              detail: {type: string}
    Object:
      description: Done
      content:
        application/json: {schema: {type: object}}
    Symbolication:
      description: The result, or why there is none yet
      content:
        application/json: {schema: {$ref: "#/components/schemas/Result"}}
    Upload:
      description: What was stored, and what was not. The status is 422 if there are errors.
      content:
        application/json:
          schema:
            type: object
            required: [symbols, errors]
            properties:
              symbols: {type: array, items: {$ref: "#/components/schemas/Image"}}
              errors: {$ref: "#/components/schemas/Strings"}
              detail: {type: string}

  schemas:
    File: {type: string, contentMediaType: application/octet-stream}
    Strings: {type: array, items: {type: string}}
    Uuid: {type: string, format: uuid}
    Address:
      description: A number, or text in decimal or with 0x. Answers use 0x.
      type: [string, integer]
      pattern: "^(0[xX][0-9a-fA-F]+|[0-9]+)$"

    Token:
      type: object
      required: [id, name, created]
      properties:
        id: {type: string}
        name: {type: string}
        created: {type: integer, description: Unix seconds.}
        token: {type: string, description: "The secret, told only when it is made."}

    Image:
      type: object
      required: [debug_id]
      properties:
        debug_id: {$ref: "#/components/schemas/Uuid"}
        arch: {type: string}
        name: {type: string}
        holds: {type: string, examples: [lines, names, nothing, sources]}
        outcome: {type: string, description: What an upload did with it.}
        warning: {type: string}
        files:
          description: The size of each original that is kept, by its kind.
          type: object
          additionalProperties: {type: integer}

    Options:
      type: object
      properties:
        dif_candidates: {type: boolean, default: false}
        apply_source_context: {type: boolean, default: true}
        frame_order: {enum: [callee_first, caller_first], default: callee_first}

    Sources:
      description: These replace the configured sources. docs/sources.md has each type's fields.
      type: array
      items:
        type: object
        required: [id, type]
        properties:
          id: {type: string}
          type: {enum: [filesystem, http, s3, gcs, sentry]}
          url: {type: string}
          is_public: {type: boolean}
          layout:
            type: object
            properties:
              type: {type: string, default: native}
              casing: {enum: [default, lowercase, uppercase]}
          filters:
            type: object
            properties:
              filetypes: {$ref: "#/components/schemas/Strings"}
              path_patterns: {$ref: "#/components/schemas/Strings"}

    Result:
      type: object
      required: [status]
      properties:
        status: {enum: [completed, pending, failed, timeout, internal_error]}
        request_id: {$ref: "#/components/schemas/Uuid", description: When pending.}
        retry_after: {type: integer, description: When pending.}
        message: {type: string, description: When failed.}
        stacktraces: {type: array, items: {$ref: "#/components/schemas/Stacktrace"}}
        modules: {type: array, items: {$ref: "#/components/schemas/Module"}}
        signal: {type: integer}
        timestamp: {type: integer, description: Unix seconds.}
        crashed: {type: boolean}
        crash_reason: {type: string}
        crash_details: {type: string}
        system_info:
          type: object
          properties:
            os_name: {type: string}
            os_version: {type: string}
            os_build: {type: string}
            cpu_arch: {type: string}
            device_model: {type: string}

    Stacktrace:
      type: object
      required: [frames]
      properties:
        thread_id: {type: integer}
        thread_name: {type: string}
        is_requesting: {type: boolean}
        registers: {type: object, additionalProperties: {$ref: "#/components/schemas/Address"}}
        frames: {type: array, items: {$ref: "#/components/schemas/Frame"}}

    Frame:
      type: object
      required: [instruction_addr]
      properties:
        status:
          enum: [symbolicated, missing_symbol, unknown_image, missing, malformed]
          readOnly: true
        original_index: {type: integer, readOnly: true}
        instruction_addr: {$ref: "#/components/schemas/Address"}
        addr_mode: {type: string, description: "`abs`, or `rel:N` for an offset into module N."}
        adjust_instruction_addr: {type: boolean}
        trust: {enum: [none, scan, cfiscan, fp, cfi, prewalked, context]}
        in_app: {type: boolean}
        package: {type: string}
        lang: {type: string}
        symbol: {type: string}
        sym_addr: {$ref: "#/components/schemas/Address"}
        function: {type: string}
        filename: {type: string}
        abs_path: {type: string}
        lineno: {type: integer}
        pre_context: {$ref: "#/components/schemas/Strings"}
        context_line: {type: string}
        post_context: {$ref: "#/components/schemas/Strings"}

    Module:
      type: object
      required: [type]
      properties:
        type: {type: string, examples: [macho, elf]}
        code_id: {type: string}
        code_file: {type: string}
        debug_id: {type: string}
        debug_file: {type: string}
        image_addr: {$ref: "#/components/schemas/Address"}
        image_size: {type: integer}
        debug_status:
          enum: [found, unused, missing, malformed, fetching_failed, timeout, unsupported, other]
          readOnly: true
        arch: {type: string, readOnly: true}
        features: {type: object, additionalProperties: {type: boolean}, readOnly: true}
        candidates:
          description: What was tried, with the option `dif_candidates`.
          type: array
          readOnly: true
          items:
            type: object
            required: [source, location, download]
            properties:
              source: {type: string}
              location: {type: string}
              download:
                type: object
                required: [status]
                properties:
                  status: {enum: [ok, notfound, noperm, malformed, error]}
                  details: {type: string}
