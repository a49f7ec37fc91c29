/** The answers that pages are drawn from. docs/api.md and docs/grouping.md describe them. */

/** @typedef {{since: string, step_seconds: number, counts: number[]}} Timeline */
/** @typedef {{value: string, count: number}} FacetValue */
/** @typedef {"release" | "environment" | "os" | "device" | "kind"} FacetName */
/**
 * @typedef {Record<FacetName, FacetValue[]> & {tags: {key: string, values: FacetValue[]}[]}} Facets
 */
/** @typedef {Record<"sessions" | "crashed_sessions" | "users" | "crashed_users", number>} Health */
/** @typedef {Health & {release: string, events: number}} Release */

/**
 * @typedef {object} Issue
 * @property {number} id
 * @property {string} title
 * @property {string} culprit
 * @property {string} kind
 * @property {"unresolved" | "resolved" | "ignored"} status
 * @property {boolean} is_regression
 * @property {string} regressed_in
 * @property {number} count
 * @property {number} users
 * @property {string | null} first_seen
 * @property {string | null} last_seen
 * @property {Timeline} trend
 */

/**
 * @typedef {{group: string, title: string, culprit: string, count: number, is_merged: boolean}} Group
 */

/**
 * @typedef {object} IssueParts
 * @property {number | null} successor
 * @property {Group[]} groups
 * @property {Facets} breakdowns
 * @property {string | null} latest_event
 */
/** @typedef {Issue & IssueParts} WholeIssue */

/**
 * @typedef {object} EventFacts
 * @property {string} id
 * @property {number | null} issue
 * @property {string} title
 * @property {string} culprit
 * @property {string} user
 * @property {number} count
 * @property {string | null} occurred
 * @property {string} received
 * @property {string | null} failure
 */
/** @typedef {EventFacts & Record<FacetName, string>} ListedEvent */

/**
 * @typedef {object} EventParts
 * @property {{key: string, value: string}[]} tags
 * @property {{uuid: string, name: string, is_system: boolean}[]} missing_symbols
 * @property {{position: number, name: string, size: number}[]} attachments
 * @property {string | null} older
 * @property {Detail | null} detail
 */
/** @typedef {ListedEvent & EventParts} WholeEvent */

/** @typedef {Record<string, unknown>} Values */

/**
 * @typedef {object} Detail
 * @property {{type?: string, message?: string}} exception
 * @property {{summary: string}} [diagnosis]
 * @property {{explanation: string, parts: string[]}} grouping
 * @property {Stack[]} stacks
 * @property {string} [platform]
 * @property {boolean} [is_cut_short]
 * @property {Breadcrumb[]} [breadcrumbs]
 * @property {Record<string, Values>} [contexts]
 * @property {Values} [user]
 * @property {Values} [extra]
 * @property {Values} [header]
 */

/**
 * @typedef {object} Breadcrumb
 * @property {number} timestamp_ms
 * @property {string} level
 * @property {string} [category]
 * @property {string} [message]
 * @property {Values} [data]
 */

/**
 * @typedef {object} Stack
 * @property {string} title
 * @property {string} [name]
 * @property {boolean} [is_crashed]
 * @property {Values} [registers]
 * @property {Frame[]} frames
 */

/**
 * @typedef {object} Frame
 * @property {number} index
 * @property {number} [omitted_before]
 * @property {string} [address]
 * @property {string} [image]
 * @property {string} [offset]
 * @property {string} [function]
 * @property {string} [path]
 * @property {string} [file]
 * @property {number} [line]
 * @property {number} [column]
 * @property {boolean} [is_line_nearby]
 * @property {boolean} [lacks_symbols]
 * @property {boolean} [in_app]
 * @property {boolean} [is_inlined]
 * @property {string} [trust]
 * @property {boolean} [is_culprit]
 * @property {boolean} [is_grouped]
 * @property {string[]} [pre_context]
 * @property {string} [context_line]
 * @property {string[]} [post_context]
 */

export {};
