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

  /symbolicate-js:
    post:
      operationId: symbolicateJavaScript
      summary: Resolve JavaScript stack traces through source maps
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
                source: {type: object, description: Sentry's artifact lookup.}
                allow_scraping: {type: boolean}
                scraping:
                  type: object
                  properties:
                    enabled: {type: boolean}
                    allowed_origins: {type: array, items: {type: string}}
                    headers: {type: object}
                    verify_ssl: {type: boolean}
                release: {type: string}
                dist: {type: string}
                options: {$ref: "#/components/schemas/Options"}
                stacktraces: {type: array, items: {type: object}}
                modules: {type: array, items: {type: object}}
      responses:
        "200":
          description: The frames, resolved and as they were sent; or a request to poll
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {enum: [completed, pending, failed]}
                  stacktraces: {type: array, items: {type: object}}
                  raw_stacktraces: {type: array, items: {type: object}}
                  used_artifact_bundles: {type: array, items: {type: string}}
                  scraping_attempts: {type: array, items: {type: object}}
                  errors: {type: array, items: {type: object}}
        default: {$ref: "#/components/responses/Error"}

  /symbolicate-jvm:
    post:
      operationId: symbolicateJvm
      summary: Resolve Java stack traces through ProGuard and R8 mappings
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
                sources: {type: array, items: {type: object}}
                modules: {type: array, items: {type: object}}
                exceptions: {type: array, items: {type: object}}
                stacktraces: {type: array, items: {type: object}}
                classes: {type: array, items: {type: string}}
                release_package: {type: string}
                options: {$ref: "#/components/schemas/Options"}
      responses:
        "200":
          description: The frames, exceptions and classes, resolved; or a request to poll
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {enum: [completed, pending, failed]}
                  exceptions: {type: array, items: {type: object}}
                  stacktraces: {type: array, items: {type: object}}
                  classes: {type: object, additionalProperties: {type: string}}
                  errors: {type: array, items: {type: object}}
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

  /minidump:
    post:
      operationId: symbolicateMinidump
      summary: Walk and symbolicate the stacks of a minidump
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
              required: [upload_file_minidump]
              properties:
                upload_file_minidump: {$ref: "#/components/schemas/File"}
                sources: {$ref: "#/components/schemas/Sources"}
                options: {$ref: "#/components/schemas/Options"}
                rewrite_first_module: {$ref: "#/components/schemas/RewriteRules"}
      responses:
        "200": {$ref: "#/components/responses/Symbolication"}
        default: {$ref: "#/components/responses/Error"}

  /symbolicate-any:
    post:
      operationId: symbolicateStoredFile
      summary: Symbolicate a minidump or a crash report that lies at a URL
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
              required: [symbolicate]
              properties:
                symbolicate:
                  type: object
                  required: [type, storage_url]
                  properties:
                    type: {enum: [minidump, applecrashreport]}
                    storage_url: {type: string}
                    storage_token: {type: string, description: Sent as a bearer token.}
                    rewrite_first_module: {$ref: "#/components/schemas/RewriteRules"}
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
      security: [adminToken: [], uploadToken: [], signedIn: []]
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
      security: [adminToken: [], signedIn: []]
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
      security: [adminToken: [], uploadToken: [], signedIn: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [debug_ids]
              properties:
                debug_ids: {type: array, items: {$ref: "#/components/schemas/DebugId"}}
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
      security: [adminToken: [], signedIn: []]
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
      security: [adminToken: [], signedIn: [admin]]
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
      security: [adminToken: [], signedIn: [admin]]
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
      security: [adminToken: [], signedIn: [admin]]
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "204": {description: It no longer works}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/overview:
    get:
      operationId: getOverview
      summary: Count events over time, and crash-free sessions and users by release
      tags: [Views]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - $ref: "#/components/parameters/period"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/release"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/tag"
      responses:
        "200":
          description: The counts
          content:
            application/json: {schema: {$ref: "#/components/schemas/Overview"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/issues:
    get:
      operationId: listIssues
      summary: List the issues that have events under the filters
      tags: [Views]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - $ref: "#/components/parameters/period"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/release"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/tag"
        - name: status
          in: query
          schema: {enum: [unresolved, regressed, resolved, ignored, all], default: unresolved}
        - name: sort
          in: query
          schema: {enum: [count, last_seen, first_seen], default: count}
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 200, default: 50}
        - name: offset
          in: query
          description: The `next` of the page before.
          schema: {type: integer, minimum: 0}
      responses:
        "200":
          description: One page, the greatest or latest first
          content:
            application/json: {schema: {$ref: "#/components/schemas/IssueList"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/issues/{issue}:
    get:
      operationId: getIssue
      summary: Describe an issue, counting its events under the filters
      tags: [Views]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - {name: issue, in: path, required: true, schema: {type: integer}}
        - $ref: "#/components/parameters/period"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/release"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/tag"
      responses:
        "200":
          description: The issue
          content:
            application/json: {schema: {$ref: "#/components/schemas/IssuePage"}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: setIssueStatus
      summary: Resolve, ignore or reopen an issue. 409 for one that was merged into another
      tags: [Management]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - {name: issue, in: path, required: true, schema: {type: integer}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [status]
              properties:
                status: {enum: [unresolved, resolved, ignored]}
      responses:
        "200": {$ref: "#/components/responses/IssueState"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/events:
    get:
      operationId: listEvents
      summary: List the events that are kept
      tags: [Views]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - $ref: "#/components/parameters/period"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/release"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/tag"
        - name: issue
          in: query
          schema: {type: integer}
        - name: failed
          in: query
          description: Those that could not be processed, in place of the others.
          schema: {type: boolean, default: false}
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
        - name: after
          in: query
          description: The `next` of the page before.
          schema: {type: string}
      responses:
        "200":
          description: One page, the last received first
          content:
            application/json: {schema: {$ref: "#/components/schemas/EventList"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/events/{event}:
    get:
      operationId: getEvent
      summary: Describe an event. The filters apply to `older`
      tags: [Views]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - $ref: "#/components/parameters/event"
        - $ref: "#/components/parameters/period"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/release"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/tag"
      responses:
        "200":
          description: The event
          content:
            application/json: {schema: {$ref: "#/components/schemas/EventPage"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/events/{event}/apple:
    get:
      operationId: downloadAppleReport
      summary: Download an event as an Apple crash report
      tags: [Views]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - $ref: "#/components/parameters/event"
      responses:
        "200":
          description: The report, with the names that the server knows
          content:
            text/plain: {}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/events/{event}/original:
    get:
      operationId: downloadOriginal
      summary: Download an event as it was sent
      tags: [Views]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - $ref: "#/components/parameters/event"
      responses:
        "200":
          description: The report, or the envelope if that could not be read
          content:
            application/octet-stream: {}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/events/{event}/attachments/{position}:
    get:
      operationId: downloadAttachment
      summary: Download an attachment
      tags: [Views]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - $ref: "#/components/parameters/event"
        - {name: position, in: path, required: true, schema: {type: integer}}
      responses:
        "200":
          description: The file
          content:
            application/octet-stream: {}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/facets:
    get:
      operationId: listFacets
      summary: List the values that the filters can take
      tags: [Views]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - $ref: "#/components/parameters/period"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/release"
        - $ref: "#/components/parameters/environment"
        - $ref: "#/components/parameters/os"
        - $ref: "#/components/parameters/device"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/tag"
        - name: limit
          in: query
          description: For each filter and each tag.
          schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
      responses:
        "200":
          description: The commonest first
          content:
            application/json: {schema: {$ref: "#/components/schemas/Facets"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/missing-symbols:
    get:
      operationId: listMissingSymbols
      summary: List the images whose symbols kept events lack
      tags: [Views]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
      responses:
        "200":
          description: The most events first
          content:
            application/json: {schema: {$ref: "#/components/schemas/MissingSymbols"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/session:
    get:
      operationId: getSession
      summary: Tell who is signed in
      tags: [Accounts]
      security: []
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: signIn
      summary: Sign in, which sets the cookie
      tags: [Accounts]
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, password]
              properties:
                name: {type: string}
                password: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: signOut
      summary: Sign out
      tags: [Accounts]
      security: []
      responses:
        "204": {description: The cookie no longer works}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/setup:
    post:
      operationId: setUp
      summary: Make the first account, an admin's, and sign in
      tags: [Accounts]
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code, name, password]
              properties:
                code: {type: string, description: "The admin token, or the code in the logged link."}
                name: {type: string}
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/welcome:
    post:
      operationId: acceptWelcome
      summary: Choose a password with a link's code, and sign in
      tags: [Accounts]
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [code, password]
              properties:
                code: {type: string}
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/password:
    post:
      operationId: changePassword
      summary: Change one's own password, and sign out elsewhere
      tags: [Accounts]
      security: [signedIn: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [current_password, password]
              properties:
                current_password: {type: string}
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/users:
    get:
      operationId: listUsers
      summary: List the accounts, by name
      tags: [Accounts]
      security: [adminToken: [], signedIn: [admin]]
      responses:
        "200":
          description: Every account
          content:
            application/json:
              schema:
                type: object
                required: [users]
                properties:
                  users: {type: array, items: {$ref: "#/components/schemas/User"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addUser
      summary: Add an account
      description: Without a password, the answer has a link with which to choose one.
      tags: [Accounts]
      security: [adminToken: [], signedIn: [admin]]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
                role: {enum: [admin, member]}
                password: {$ref: "#/components/schemas/Password"}
      responses:
        "201": {$ref: "#/components/responses/User"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/users/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    patch:
      operationId: changeRole
      summary: Change another's role
      tags: [Accounts]
      security: [adminToken: [], signedIn: [admin]]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [role]
              properties:
                role: {enum: [admin, member]}
      responses:
        "200": {$ref: "#/components/responses/User"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeUser
      summary: Remove another's account
      tags: [Accounts]
      security: [adminToken: [], signedIn: [admin]]
      responses:
        "204": {description: It and its sign-ins are gone}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/users/{name}/link:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    post:
      operationId: renewLink
      summary: Make a link with which to choose a password
      tags: [Accounts]
      security: [adminToken: [], signedIn: [admin]]
      responses:
        "200": {$ref: "#/components/responses/User"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects:
    get:
      operationId: listProjects
      summary: The projects, with their DSNs
      tags: [Management]
      security: [adminToken: [], signedIn: []]
      responses:
        "200":
          description: The oldest first
          content:
            application/json:
              schema:
                type: object
                required: [projects]
                properties:
                  projects: {type: array, items: {$ref: "#/components/schemas/Project"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addProject
      summary: Make a project. 409 if another has the slug of this name
      tags: [Management]
      security: [adminToken: [], signedIn: [admin]]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string, maxLength: 100}
      responses:
        "201": {$ref: "#/components/responses/Project"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}:
    get:
      operationId: showProject
      summary: One project
      tags: [Management]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
      responses:
        "200": {$ref: "#/components/responses/Project"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: renameProject
      summary: Rename a project. Its DSNs stay
      tags: [Management]
      security: [adminToken: [], signedIn: [admin]]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string, maxLength: 100}
      responses:
        "200": {$ref: "#/components/responses/Project"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteProject
      summary: Delete a project, with its events
      tags: [Management]
      security: [adminToken: [], signedIn: [admin]]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/keys:
    post:
      operationId: addKey
      summary: Add a key, and so a DSN. 409 past 20
      tags: [Management]
      security: [adminToken: [], signedIn: [admin]]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
      responses:
        "201": {$ref: "#/components/responses/Project"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/keys/{key}:
    delete:
      operationId: revokeKey
      summary: Revoke a key. 409 for the only one
      tags: [Management]
      security: [adminToken: [], signedIn: [admin]]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - {name: key, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Project"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/releases:
    get:
      operationId: listReleases
      summary: The releases that have sent events or sessions
      tags: [Management]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
      responses:
        "200":
          description: The latest first
          content:
            application/json:
              schema:
                type: object
                required: [releases]
                properties:
                  releases: {type: array, items: {$ref: "#/components/schemas/Release"}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/releases/{release}:
    delete:
      operationId: deleteRelease
      summary: Delete a release's events, sessions and counts
      tags: [Management]
      security: [adminToken: [], signedIn: [admin]]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - {name: release, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: Deleted
          content:
            application/json:
              schema:
                type: object
                required: [deleted_events]
                properties:
                  deleted_events: {type: integer}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/issues/{issue}/merge:
    post:
      operationId: mergeIssues
      summary: Merge other issues into this one
      tags: [Management]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - {name: issue, in: path, required: true, schema: {type: integer}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [issues]
              properties:
                issues: {type: array, items: {type: integer}, minItems: 1, maxItems: 1000}
      responses:
        "200": {$ref: "#/components/responses/IssueState"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/issues/{issue}/unmerge:
    post:
      operationId: unmergeIssue
      summary: Give these groups, or all that were merged in, back to their own issues
      tags: [Management]
      security: [adminToken: [], signedIn: []]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
        - {name: issue, in: path, required: true, schema: {type: integer}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                groups: {type: array, items: {type: string}, minItems: 1, maxItems: 1000}
      responses:
        "200": {$ref: "#/components/responses/IssueState"}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/webhook:
    get:
      operationId: showWebhook
      summary: The project's webhook, and how its last attempt went
      tags: [Management]
      security: [adminToken: [], signedIn: [admin]]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
      responses:
        "200": {$ref: "#/components/responses/Webhook"}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: setWebhook
      summary: Set the webhook. What is left out keeps its value
      tags: [Management]
      security: [adminToken: [], signedIn: [admin]]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [url]
              properties:
                url: {type: string, maxLength: 2048}
                secret: {type: string, maxLength: 256, description: Random at first.}
                spike_threshold: {type: integer, minimum: 0, description: 100 at first; 0 is off.}
      responses:
        "200": {$ref: "#/components/responses/Webhook"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteWebhook
      summary: Delete the webhook, with the alerts that wait
      tags: [Management]
      security: [adminToken: [], signedIn: [admin]]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/webhook/test:
    post:
      operationId: testWebhook
      summary: Queue a test alert
      tags: [Management]
      security: [adminToken: [], signedIn: [admin]]
      parameters:
        - $ref: "#/components/parameters/dsnProject"
      responses:
        "202": {$ref: "#/components/responses/Webhook"}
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

  /api/0/organizations/{organization}/artifactbundle/assemble:
    post:
      operationId: assembleArtifacts
      summary: Make a bundle of scripts and source maps of chunks, or learn which are missing
      tags: [sentry-cli]
      security: [adminToken: [], uploadToken: []]
      parameters:
        - $ref: "#/components/parameters/organization"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [checksum, chunks]
              properties:
                checksum: {type: string}
                chunks: {$ref: "#/components/schemas/Strings"}
      responses:
        "200":
          description: The bundle's state
          content:
            application/json:
              schema:
                type: object
                required: [state, missingChunks]
                properties:
                  state: {enum: [not_found, assembling, ok, error]}
                  missingChunks: {$ref: "#/components/schemas/Strings"}
                  detail: {type: string}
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

  /api/{project}/minidump:
    parameters: [$ref: "#/components/parameters/dsnProject"]
    post:
      operationId: sendMinidump
      summary: Send a minidump, as Breakpad and Crashpad do
      tags: [Ingest]
      security: [dsnKey: [], dsnKeyInQuery: []]
      requestBody:
        required: true
        content:
          application/octet-stream: {}
          multipart/form-data:
            schema:
              type: object
              description: Other fields describe the event, and other files are attached to it.
              required: [upload_file_minidump]
              properties:
                upload_file_minidump: {$ref: "#/components/schemas/File"}
                sentry: {type: object, description: "The event's release, tags, user and so on."}
      responses:
        "200":
          description: It is on disk, and will be the event with this id.
          content:
            text/plain:
              schema: {type: string, format: uuid}
        default: {$ref: "#/components/responses/Error"}

  /api/{project}/unreal/{key}:
    parameters:
      - $ref: "#/components/parameters/dsnProject"
      - {name: key, in: path, required: true, description: A DSN's key., schema: {type: string}}
    post:
      operationId: sendUnrealArchive
      summary: Send a crash archive, as Unreal Engine's crash reporter does
      tags: [Ingest]
      security: []
      requestBody:
        required: true
        content:
          application/octet-stream: {}
      responses:
        "200":
          description: It is on disk, and will be the event with this id.
          content:
            text/plain:
              schema: {type: string, format: uuid}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/projects/{project}/reports:
    post:
      operationId: sendReports
      summary: Send a file of reports, or a zip of such files
      tags: [Ingest]
      security: [adminToken: [], signedIn: []]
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

  /:
    get:
      operationId: showDashboard
      summary: Load the dashboard, which then asks its visitor to sign in
      tags: [Operations]
      security: []
      responses:
        "200":
          description: Its page
          content:
            text/html: {}
        default: {$ref: "#/components/responses/Error"}

  /web/{file}:
    get:
      operationId: getDashboardFile
      summary: Load one of the dashboard's scripts, styles or images
      tags: [Operations]
      security: []
      parameters:
        - {name: file, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The file, with an `ETag`
          content:
            text/javascript: {}
            text/css: {}
            image/svg+xml: {}
        "304":
          description: It matches `If-None-Match`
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

  /ready:
    get:
      operationId: checkReadiness
      summary: See whether the node reaches the back ends that its role needs
      tags: [Operations]
      security: []
      responses:
        "200":
          description: It does. A server that uses none is always ready
          content:
            application/json:
              schema: &readiness
                type: object
                required: [ready, back_ends]
                additionalProperties: false
                properties:
                  ready: {type: boolean}
                  back_ends: {type: object, additionalProperties: {type: boolean}}
        "503":
          description: It waits for one
          content:
            application/json:
              schema: *readiness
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
    signedIn:
      type: apiKey
      in: cookie
      name: faultline_session
      description: An admin may call whatever the admin token may under /api/v1. See docs/accounts.md.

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
    event: {name: event, in: path, required: true, schema: {type: string}}
    period:
      name: period
      in: query
      description: An hour or more, such as 24h or 30d, up to now.
      schema: {type: string, default: all}
    search:
      name: q
      in: query
      description: Part of a title or of a function's name, or a user's whole id.
      schema: {type: string, maxLength: 1024}
    release: {name: release, in: query, schema: {type: string, maxLength: 1024}}
    environment: {name: environment, in: query, schema: {type: string, maxLength: 1024}}
    os: {name: os, in: query, schema: {type: string, maxLength: 1024}}
    device: {name: device, in: query, schema: {type: string, maxLength: 1024}}
    kind: {name: kind, in: query, schema: {type: string, maxLength: 1024}}
    tag:
      name: tag
      in: query
      description: KEY:VALUE. An event must have them all.
      schema: {type: array, maxItems: 16, items: {type: string}}

  responses:
    Queued:
      description: It is on disk.
    Session:
      description: Who is signed in
      content:
        application/json:
          schema:
            type: object
            properties:
              id: {type: string, description: "The event's, if there is one."}
            required: [account, needs_setup]
            properties:
              account: {oneOf: [$ref: "#/components/schemas/User", type: "null"]}
              needs_setup: {type: boolean, description: There is no account yet.}
    User:
      description: The account
      content:
        application/json:
          schema: {$ref: "#/components/schemas/User"}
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
    Project:
      description: The project, as it is now
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Project"}
    IssueState:
      description: The issue, as it is now
      content:
        application/json:
          schema:
            type: object
            required: [id, status, groups]
            properties:
              id: {type: integer}
              status: {enum: [unresolved, resolved, ignored]}
              groups: {$ref: "#/components/schemas/Strings"}
    Webhook:
      description: The webhook, or null
      content:
        application/json:
          schema:
            type: object
            required: [webhook]
            properties:
              webhook: {$ref: "#/components/schemas/Webhook"}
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
    DebugId:
      type: string
      description: A UUID, with a dash and an age after it for a Windows build.
      pattern: "^[0-9a-fA-F-]{32,45}$"
    Moment: {type: [string, "null"], format: date-time}
    Timeline:
      type: object
      required: [since, step_seconds, counts]
      properties:
        since: {$ref: "#/components/schemas/Moment"}
        step_seconds: {type: integer}
        counts: {type: array, items: {type: integer}}
    FacetValue:
      type: object
      required: [value, count]
      properties:
        value: {type: string}
        count: {type: integer}
    Facets:
      type: object
      required: [release, environment, os, device, kind, tags]
      properties:
        release: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}
        environment: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}
        os: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}
        device: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}
        kind: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}
        tags:
          type: array
          items:
            type: object
            required: [key, values]
            properties:
              key: {type: string}
              values: {type: array, items: {$ref: "#/components/schemas/FacetValue"}}
    Health:
      type: object
      required:
        [sessions, crashed_sessions, crash_free_sessions, users, crashed_users, crash_free_users]
      properties:
        sessions: {type: integer}
        crashed_sessions: {type: integer}
        crash_free_sessions: {type: [number, "null"], minimum: 0, maximum: 1}
        users: {type: integer}
        crashed_users: {type: integer}
        crash_free_users: {type: [number, "null"], minimum: 0, maximum: 1}
    StatusCounts:
      type: object
      required: [unresolved, regressed, resolved, ignored]
      properties:
        unresolved: {type: integer}
        regressed: {type: integer}
        resolved: {type: integer}
        ignored: {type: integer}
    Overview:
      type: object
      required: [has_events, events, users, issues, timeline, health, releases]
      properties:
        has_events: {type: boolean}
        events: {type: integer}
        users: {type: integer}
        issues: {$ref: "#/components/schemas/StatusCounts"}
        timeline: {$ref: "#/components/schemas/Timeline"}
        health: {$ref: "#/components/schemas/Health"}
        releases:
          type: array
          items:
            $ref: "#/components/schemas/Health"
            type: object
            required: [release, events]
            properties:
              release: {type: string}
              events: {type: integer}
    IssueSummary:
      type: object
      required:
        [id, title, culprit, kind, status, is_regression, regressed_in, first_release,
         last_release, count, users, first_seen, last_seen, trend]
      properties:
        id: {type: integer}
        title: {type: string}
        culprit: {type: string}
        kind: {type: string}
        status: {enum: [unresolved, resolved, ignored]}
        is_regression: {type: boolean}
        regressed_in: {type: string}
        first_release: {type: string}
        last_release: {type: string}
        count: {type: integer}
        users: {type: integer}
        first_seen: {$ref: "#/components/schemas/Moment"}
        last_seen: {$ref: "#/components/schemas/Moment"}
        trend: {$ref: "#/components/schemas/Timeline"}
    IssueList:
      type: object
      required: [issues, total, next, statuses]
      properties:
        issues: {type: array, items: {$ref: "#/components/schemas/IssueSummary"}}
        total: {type: integer}
        next: {type: [integer, "null"]}
        statuses: {$ref: "#/components/schemas/StatusCounts"}
    IssuePage:
      $ref: "#/components/schemas/IssueSummary"
      type: object
      required: [created, status_changed, successor, latest_event, breakdowns, groups]
      properties:
        created: {$ref: "#/components/schemas/Moment"}
        status_changed: {$ref: "#/components/schemas/Moment"}
        successor: {type: [integer, "null"]}
        latest_event: {type: [string, "null"]}
        breakdowns: {$ref: "#/components/schemas/Facets"}
        groups:
          type: array
          items:
            type: object
            required: [group, title, culprit, count, is_merged]
            properties:
              is_merged: {type: boolean, description: It came from another issue}
              group: {type: string}
              title: {type: string}
              culprit: {type: string}
              count: {type: integer}
    EventSummary:
      type: object
      required:
        [id, issue, group, failure, title, culprit, kind, release, environment, os, device, user,
         count, occurred, received]
      properties:
        id: {type: string}
        issue: {type: [integer, "null"]}
        group: {type: [string, "null"]}
        failure: {type: [string, "null"]}
        title: {type: string}
        culprit: {type: string}
        kind: {type: string}
        release: {type: string}
        environment: {type: string}
        os: {type: string}
        device: {type: string}
        user: {type: string}
        count: {type: integer}
        occurred: {$ref: "#/components/schemas/Moment"}
        received: {$ref: "#/components/schemas/Moment"}
    EventList:
      type: object
      required: [events, next]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/EventSummary"}}
        next: {type: [string, "null"]}
    EventPage:
      $ref: "#/components/schemas/EventSummary"
      type: object
      required: [os_build, older, detail, tags, missing_symbols, attachments]
      properties:
        os_build: {type: string}
        older: {type: [string, "null"]}
        detail: {type: [object, "null"], description: docs/grouping.md has its members.}
        tags:
          type: array
          items:
            type: object
            required: [key, value]
            properties:
              key: {type: string}
              value: {type: string}
        missing_symbols:
          type: array
          items:
            $ref: "#/components/schemas/LackingImage"
            type: object
            required: [is_system]
            properties:
              is_system: {type: boolean}
        attachments:
          type: array
          items:
            type: object
            required: [position, name, content_type, size]
            properties:
              position: {type: integer}
              name: {type: string}
              content_type: {type: string}
              size: {type: integer}
    LackingImage:
      type: object
      required: [uuid, name, arch]
      properties:
        uuid: {$ref: "#/components/schemas/Uuid"}
        name: {type: string}
        arch: {type: string}
    MissingSymbols:
      type: object
      required: [app, system]
      properties:
        app:
          type: array
          items:
            $ref: "#/components/schemas/LackingImage"
            type: object
            required: [release, events, last_seen]
            properties:
              release: {type: string}
              events: {type: integer}
              last_seen: {$ref: "#/components/schemas/Moment"}
        system:
          type: array
          items:
            type: object
            required: [os_build, events, last_seen, images]
            properties:
              os_build: {type: string}
              events: {type: integer}
              last_seen: {$ref: "#/components/schemas/Moment"}
              images:
                type: array
                items:
                  $ref: "#/components/schemas/LackingImage"
                  type: object
                  required: [events]
                  properties:
                    events: {type: integer}
    Address:
      description: A number, or text in decimal or with 0x. Answers use 0x.
      type: [string, integer]
      pattern: "^(0[xX][0-9a-fA-F]+|[0-9]+)$"

    Password: {type: string, minLength: 10}
    User:
      type: object
      required: [id, name, role, has_password, created]
      properties:
        id: {type: integer}
        name: {type: string, maxLength: 100}
        role: {enum: [admin, member]}
        has_password: {type: boolean}
        created: {type: integer, description: Unix seconds.}
        link: {type: string, description: Told only when it is made.}

    Project:
      type: object
      required: [id, slug, name, created, dsn, keys]
      properties:
        id: {type: integer}
        slug: {type: string}
        name: {type: string}
        created: {$ref: "#/components/schemas/Moment"}
        dsn: {type: string, description: That of the newest key.}
        keys:
          type: array
          items:
            type: object
            required: [key, dsn, created]
            properties:
              key: {type: string}
              dsn: {type: string}
              created: {$ref: "#/components/schemas/Moment"}

    Release:
      type: object
      required: [name, first_seen, events, sessions]
      properties:
        name: {type: string}
        first_seen: {$ref: "#/components/schemas/Moment"}
        events: {type: integer}
        sessions: {type: integer}

    Webhook:
      type: [object, "null"]
      required: [url, secret, spike_threshold, waiting, last_attempt, last_failure]
      properties:
        url: {type: string}
        secret: {type: string}
        spike_threshold: {type: integer}
        waiting: {type: integer, description: Alerts that are not yet delivered.}
        last_attempt: {$ref: "#/components/schemas/Moment"}
        last_failure: {type: string, description: Empty if that attempt succeeded.}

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
        debug_id: {$ref: "#/components/schemas/DebugId"}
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

    RewriteRules:
      type: array
      description: Renames the lowest module's debug file for sources. The first match applies.
      maxItems: 8
      items:
        type: object
        required: [from, to]
        properties:
          from: {type: string, description: A regular expression.}
          to: {type: string, description: "Its replacement, which may hold $1 or $name."}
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
