import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link, type LinkProps } from "react-router";
import styles from "./Button.module.css";

interface Look {
  variant?: "default" | "primary" | "danger" | "ghost";
  size?: "default" | "small";
  icon?: LucideIcon;
}

interface Props extends Look, ComponentProps<"button"> {
  /** Names a button that shows only its icon. */
  label?: string;
  busy?: boolean;
}

export function Button({
  variant,
  size,
  icon: Icon,
  label,
  busy,
  disabled,
  className,
  children,
  ...rest
}: Props) {
  return (
    <button
      type="button"
      className={clsx(styles.button, !children && styles.square, className)}
      data-variant={variant}
      data-size={size}
      aria-label={label}
      title={label}
      aria-busy={busy}
      disabled={disabled || busy}
      {...rest}
    >
      {busy ? <LoaderCircle className={styles.spinner} /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton({ variant, size, icon: Icon, className, children, ...rest }: Look & LinkProps) {
  return (
    <Link className={clsx(styles.button, className)} data-variant={variant} data-size={size} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
