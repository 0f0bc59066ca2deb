CREATE TABLE `__new_observations` (
	`generation` text NOT NULL,
	`seq` integer NOT NULL,
	`run_id` text NOT NULL,
	`at` integer NOT NULL,
	`caller` text,
	`scenario` text NOT NULL,
	`http_method` text NOT NULL,
	`method` text,
	`name` text,
	`rpc_id` text,
	`revision` text,
	`phase` text NOT NULL,
	`category` text NOT NULL,
	`headers` text NOT NULL,
	`params` text,
	`status` integer,
	`outcome` text NOT NULL,
	`error_code` real,
	`faults` text NOT NULL,
	`duration_ms` integer,
	`cancelled` integer NOT NULL,
	`executed` integer,
	`retry_of` integer,
	`retry_gap_ms` integer,
	`mistakes` text DEFAULT '[]' NOT NULL,
	`markers` text DEFAULT '[]' NOT NULL,
	PRIMARY KEY(`generation`, `seq`)
) WITHOUT ROWID;
--> statement-breakpoint
INSERT INTO `__new_observations`("generation", "seq", "run_id", "at", "caller", "scenario", "http_method", "method", "name", "rpc_id", "revision", "phase", "category", "headers", "params", "status", "outcome", "error_code", "faults", "duration_ms", "cancelled", "executed", "retry_of", "retry_gap_ms", "mistakes", "markers") SELECT "generation", "seq", "run_id", "at", "caller", "scenario", "http_method", "method", "name", "rpc_id", "revision", "phase", "category", "headers", "params", "status", "outcome", "error_code", "faults", "duration_ms", "cancelled", "executed", "retry_of", "retry_gap_ms", "mistakes", "markers" FROM `observations`;--> statement-breakpoint
DROP TABLE `observations`;--> statement-breakpoint
ALTER TABLE `__new_observations` RENAME TO `observations`;--> statement-breakpoint
CREATE INDEX `by_run` ON `observations` (`generation`,`run_id`,`seq`);