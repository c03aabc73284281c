// Names for parts of the generated call types.
import type { Calls, Description, ErrorCode, Notifications } from './calls.generated.ts';

export type { Description };

export type Method = keyof Calls;
export type CallParams<M extends Method> = Calls[M]['params'];
export type CallResult<M extends Method> = Calls[M]['result'];

/** The arguments of a call after its method. `params` is optional if it has no required member. */
export type CallArguments<M extends Method> =
  Record<never, never> extends CallParams<M> ? [params?: CallParams<M>] : [params: CallParams<M>];

export type Notification = { [M in keyof Notifications]: { method: M; params: Notifications[M] } }[keyof Notifications];

export type Point = [x: number, y: number];
export type Box = [x0: number, y0: number, x1: number, y1: number];

/** A query as call parameters. */
export type Shape = Exclude<CallParams<'query.set'>, { tour: true }>;

export type Params = CallParams<'params.set'>;
export type Value = Params[string];

export type ParamSchema = Description['schema'][string];

/** A parameter of type `integer` or `number`. */
export type NumberSchema = ParamSchema & Required<Pick<ParamSchema, 'min' | 'max'>>;
export type ChoiceSchema = ParamSchema & Required<Pick<ParamSchema, 'choices'>>;

export type DataDescription = NonNullable<Description['data']>;
export type TimeRange = NonNullable<DataDescription['time']>;
export type Share = CallResult<'room.share'>;
export type CreatedRoom = CallResult<'room.create'>;
export type GuestLimits = NonNullable<CreatedRoom['limits']>;

export const MAIN_ROOM = 'main';
export const MAX_NEAREST = 500;

export const INVALID_PARAMS: ErrorCode = -32602;
export const UNAUTHORIZED: ErrorCode = -32001;
export const LIMIT_EXCEEDED: ErrorCode = -32002;
export const ORIGIN_UNAVAILABLE: ErrorCode = -32003;
